/* A pretend accelerator with memory and a clock of its own. It takes as long as it is told to,
 * and can log a letter for each call: Prepare, Upload, Run, Download (capitals with guards), Evict.
 */
#include "backend.h"

#include <glib.h>
#include <stdlib.h>

static FILE *call_log;

static void note(char call)
{
    if (call_log)
        fputc(call, call_log);
}

static double number(const fb_session *session, const char *key)
{
    return strtod(fb_setting_or(session, key, "0"), NULL);
}

static void sleep_ms(double ms)
{
    g_usleep((gulong)(ms * 1000));
}

static fb_status open_session(fb_session *session, fb_error *error)
{
    (void)error;
    fb_device_type type = number(session, "gpu") > 0 ? FB_GPU : FB_ACCELERATOR;
    session->device = (fb_device){.type = type, .runtime = "pretend 1.0"};
    g_strlcpy(session->device.name, fb_setting_or(session, "name", "Pretend"),
              sizeof session->device.name);
    call_log = fopen(fb_setting_or(session, "log", ""), "we");
    return FB_OK;
}

/* Tuning "wrong" is the fastest, and "right" the fastest that is right. */
static fb_status list_tunings(const fb_job *job, fb_tunings *tunings, fb_error *error)
{
    (void)error;
    *tunings = (fb_tunings){.count = 4, .candidates = {"slow", "wrong", "crash", "right"}};
    g_strlcpy(tunings->key, fb_setting_or(job->session, "source", ""), sizeof tunings->key);
    return FB_OK;
}

static bool is_tuned(const fb_job *job, const char *tuning)
{
    return g_strcmp0(job->tuning, tuning) == 0;
}

static fb_status prepare(fb_job *job, fb_error *error)
{
    (void)error;
    static bool compiled;
    note('P');
    sleep_ms(compiled ? 0 : number(job->session, "compile_ms"));
    compiled = true;
    g_assert(!is_tuned(job, "crash"));
    g_strlcpy(job->config, job->tuning ? job->tuning : "untuned", sizeof job->config);
    fb_job *device = job->state = g_memdup2(job, sizeof *job);
    device->src.data = g_malloc(fb_image_bytes(&job->src));
    device->dst.data = (uint8_t *)g_malloc(fb_guarded_bytes(&job->dst)) + job->dst.guard;
    return FB_OK;
}

static void move_output(const fb_image *to, const fb_image *from, fb_transfer transfer)
{
    size_t guard = transfer == FB_GUARDS ? to->guard : 0;
    memcpy(to->data - guard, from->data - guard, fb_image_bytes(to) + 2 * guard);
}

static fb_status upload(fb_job *job, fb_transfer transfer, fb_error *error)
{
    (void)error;
    const fb_job *device = job->state;
    note(transfer == FB_GUARDS ? 'U' : 'u');
    sleep_ms(number(job->session, "transfer_ms"));
    memcpy(device->src.data, job->src.data, fb_image_bytes(&job->src));
    if (transfer == FB_GUARDS)
        move_output(&device->dst, &job->dst, transfer);
    return FB_OK;
}

static fb_timestamps stamps(const fb_job *job)
{
    const char *kind = fb_setting_or(job->session, "stamps", "right");
    uint64_t duration = is_tuned(job, "wrong") ? 100 : is_tuned(job, "right") ? 200 : 4000;
    if (job->src.row_stride % 4 != 0)
        duration *= 2;
    if (g_str_equal(kind, "right"))
        return (fb_timestamps){1000, 1010, 1040, 1040 + duration};
    return g_str_equal(kind, "reversed") ? (fb_timestamps){4, 3, 2, 1} : (fb_timestamps){0};
}

static fb_status run(fb_job *job, fb_error *error)
{
    (void)error;
    const fb_job *device = job->state;
    note('r');
    double seconds_hot = (double)g_get_real_time() / 1e6 - number(job->session, "hot_since");
    sleep_ms(number(job->session, "ms") + number(job->session, "ms_per_s") * seconds_hot);
    job->filter->reference(device, 0, fb_row_count(&device->dst));
    *device->dst.data ^= is_tuned(job, "wrong");
    if (number(job->session, "stray") > 0)
        device->dst.data[fb_image_bytes(&device->dst)] = 0;
    job->timestamps = stamps(job);
    return FB_OK;
}

static fb_status download(fb_job *job, fb_transfer transfer, fb_error *error)
{
    (void)error;
    const fb_job *device = job->state;
    note(transfer == FB_GUARDS ? 'D' : 'd');
    sleep_ms(number(job->session, "transfer_ms"));
    move_output(&job->dst, &device->dst, transfer);
    return FB_OK;
}

static fb_status evict(fb_job *job, fb_error *error)
{
    (void)job;
    (void)error;
    note('e');
    return FB_OK;
}

static void release(fb_job *job)
{
    fb_job *device = job->state;
    g_free(device->src.data);
    g_free(device->dst.data - device->dst.guard);
    g_free(device);
}

static void close_session(fb_session *session)
{
    (void)session;
    g_clear_pointer(&call_log, fclose);
}

static const fb_option options[] = {
    {"name", NULL, "the device's name"},
    {"gpu", NULL, "1 calls the device a GPU"},
    {"log", NULL, "a file for the calls"},
    {"source", NULL, "stands for the kernel's source, in the tuning key"},
    {"ms", NULL, "the time of a run"},
    {"ms_per_s", NULL, "how a run slows down as the device heats up"},
    {"hot_since", NULL, "when that began, in Unix seconds"},
    {"compile_ms", NULL, "the time of the first prepare"},
    {"transfer_ms", NULL, "the time of an upload or download"},
    {"stamps", "right|reversed|unset", "the device's timestamps"},
    {"stray", NULL, "1 writes past the end, on the device"},
    {NULL, NULL, NULL},
};

FB_BACKEND(.name = "remote", .options = options, .concurrent_jobs = true, .open = open_session,
           .list_tunings = list_tunings, .prepare = prepare, .upload = upload, .run = run,
           .download = download, .evict = evict, .release = release, .close = close_session);
