#include "roster.h"

#include "kernels/reference/catalogue.h"
#include "machine.h"

#include <sys/stat.h>

#define OPEN_TIMEOUT_NS (60 * SECOND)
#define EXIT_TIMEOUT_NS (10 * SECOND)

double fixed_timeout_ns(const Options *options)
{
    return options->timeout_ns > 0 ? options->timeout_ns : OPEN_TIMEOUT_NS;
}

bool backend_stop(Backend *backend, Outcome *outcome)
{
    double timeout_ns = backend->roster->options->timeout_ns;
    backend->opened = false;
    return !backend->process ||
           process_finish(g_steal_pointer(&backend->process),
                          timeout_ns > 0 ? timeout_ns : EXIT_TIMEOUT_NS, outcome);
}

static void backend_free(void *data)
{
    Backend *backend = data;
    backend_stop(backend, &(Outcome){0});
    spec_free(backend->spec);
    g_free(backend->path);
    g_free(backend->needs);
    g_free(backend);
}

static const char *device_spec_of(const Backend *backend)
{
    const char *device = backend->roster->options->device;
    for (int i = 0; backend->spec->keys[i]; i++) {
        if (g_str_equal(backend->spec->keys[i], "device"))
            device = backend->spec->values[i];
    }
    return device ? device : "";
}

static GStrv worker_arguments(const Backend *backend)
{
    g_autofree char *threads = g_strdup_printf("%d", backend->roster->options->threads);
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add_many(arguments, backend->path, threads, device_spec_of(backend), NULL);
    for (int i = 0; backend->spec->keys[i]; i++)
        g_strv_builder_add_many(arguments, backend->spec->keys[i], backend->spec->values[i], NULL);
    return g_strv_builder_end(arguments);
}

static const Reply *ask_to_start(Backend *backend, Command command)
{
    int64_t start = now_ns();
    const Reply *reply = process_ask(backend->process, &(Request){.command = command},
                                     fixed_timeout_ns(backend->roster->options), &backend->start);
    backend->start_ns = ns_since(start) + (command == COMMAND_LOAD ? 0 : backend->start_ns);
    if (!reply)
        backend_stop(backend, &(Outcome){0});
    return reply;
}

/* Fails only if the system refuses a process. */
static bool load(Backend *backend, GError **error)
{
    fb_error *why = &backend->start.error;
    if (backend->needs && !g_file_test(backend->path, G_FILE_TEST_EXISTS)) {
        backend->start.status = STATUS_UNAVAILABLE;
        fb_fail(why, FB_ERROR, "left out of this build; install %s and build again",
                backend->needs);
        return true;
    }
    g_auto(GStrv) arguments = worker_arguments(backend);
    backend->process =
        process_start((const char *const *)arguments, backend->roster->stage_fd, error);
    if (!backend->process)
        return false;
    const Reply *reply = ask_to_start(backend, COMMAND_LOAD);
    if (reply)
        backend->plugin = reply->plugin;
    else if (backend->needs && backend->start.status == STATUS_UNAVAILABLE)
        fb_fail(why, FB_ERROR, "install %s: %s", backend->needs, why->text);
    return true;
}

bool backend_ready(Backend *backend)
{
    g_autoptr(GError) error = NULL;
    if (backend->start.status == STATUS_OK && !backend->process && !load(backend, &error))
        backend->start.status =
            (Status)fb_fail(&backend->start.error, FB_ERROR, "%s", error->message);
    if (backend->process && !backend->opened) {
        const Reply *reply = ask_to_start(backend, COMMAND_OPEN);
        backend->opened = reply;
        if (reply) {
            backend->device = reply->device;
            backend->device.type = MIN(backend->device.type, FB_EMULATED);
        }
    }
    return backend->opened;
}

static bool changed_since(const char *path, int64_t since)
{
    struct stat file;
    return stat(path, &file) == 0 && ns_of(file.st_ctim) >= since;
}

bool backend_is_unchanged(const Backend *backend)
{
    int64_t since = backend->roster->loaded_at;
    bool changed = changed_since(program_path(), since) || changed_since(backend->path, since);
    for (int i = 0; backend->spec->keys[i]; i++)
        changed |= changed_since(backend->spec->values[i], since);
    return !changed;
}

static bool check_name(const Roster *roster, const Spec *spec, GError **error)
{
    if (g_str_has_suffix(spec->name, ".cl"))
        return FAIL(error, "a kernel's file is no backend; give it as opencl:kernel=%s",
                    spec->text);
    if (g_str_equal(spec->name, "all"))
        return FAIL(error,
                    "the backend 'all' takes no options; name each one that should have them");
    g_auto(GStrv) names = g_key_file_get_groups(roster->manifest, NULL);
    return is_plugin_path(spec->name) ||
           look_up("backend", spec->name, (const char *const *)names, &(int){0}, error);
}

static Backend *backend_new(const Roster *roster, const char *text, GError **error)
{
    g_autoptr(Spec) spec = parse_spec(text, error);
    if (!spec || !check_name(roster, spec, error))
        return NULL;

    Backend *backend = g_new0(Backend, 1);
    backend->roster = roster;
    if (is_plugin_path(spec->name)) {
        backend->path = g_canonicalize_filename(spec->name, NULL);
    } else {
        g_autofree char *file = g_strconcat(spec->name, ".so", NULL);
        backend->path = plugin_folder_file(file);
        backend->needs = g_key_file_get_string(roster->manifest, spec->name, "needs", NULL);
    }
    backend->spec = g_steal_pointer(&spec);
    return backend;
}

static bool check_settings(const Backend *backend, GError **error)
{
    const OptionDescription *options = backend->plugin.options;
    const char *keys[MAX_OPTIONS + 1] = {0};
    for (int i = 0; i < backend->plugin.option_count; i++)
        keys[i] = options[i].key;
    const Spec *spec = backend->spec;
    for (int i = 0; spec->keys[i]; i++) {
        int key = 0;
        int choice = 0;
        if (!look_up("option", spec->keys[i], keys, &key, error) ||
            (*options[key].choices && !look_up_choice(spec->keys[i], spec->values[i],
                                                      options[key].choices, &choice, error))) {
            g_prefix_error(error, "%s: ", spec->name);
            return false;
        }
    }
    return true;
}

/* Two builds of one plugin bring the same filters: the first defines them. */
static bool add_filter(Roster *roster, KnownFilter added, GError **error)
{
    for (guint i = 0; i < roster->filters->len; i++) {
        const KnownFilter *known = &g_array_index(roster->filters, KnownFilter, i);
        if (g_str_equal(known->filter->name, added.filter->name))
            return *known->plugin ||
                   FAIL(error, "%s: the filter '%s' is built in; give yours another name",
                        added.plugin, added.filter->name);
    }
    g_array_append_val(roster->filters, added);
    return true;
}

static bool enrol(Roster *roster, const char *text, bool named, GError **error)
{
    Backend *backend = backend_new(roster, text, error);
    if (!backend)
        return false;
    backend->named = named;
    g_ptr_array_add(roster->backends, backend);
    if (!load(backend, error))
        return false;
    if (!backend->needs && backend->start.status == STATUS_UNAVAILABLE)
        return FAIL(error, "%s", backend->start.error.text);
    for (int i = 0; i < backend->plugin.filter_count; i++) {
        if (!add_filter(roster, (KnownFilter){&backend->plugin.filters[i], backend->path}, error))
            return false;
    }
    return !backend->process || check_settings(backend, error);
}

static bool enrol_list(Roster *roster, const char *const *texts, GError **error)
{
    g_auto(GStrv) built_in = g_key_file_get_groups(roster->manifest, NULL);
    for (; *texts; texts++) {
        if (!g_str_equal(*texts, "all") && !enrol(roster, *texts, true, error))
            return false;
        for (int i = 0; g_str_equal(*texts, "all") && built_in[i]; i++) {
            if (!enrol(roster, built_in[i], false, error))
                return false;
        }
    }
    return true;
}

/* As typed, or else by its name alone. */
static bool find_baseline(Roster *roster, const char *wanted, GError **error)
{
    guint count = roster->backends->len;
    g_autofree const char **texts = g_new0(const char *, count + 1);
    g_autofree const char **names = g_new0(const char *, count + 1);
    for (guint i = 0; i < count; i++) {
        const Backend *backend = roster->backends->pdata[i];
        texts[i] = backend->spec->text;
        names[i] = backend->spec->name;
    }
    int index = 0;
    bool found = look_up("", wanted, texts, &index, NULL) ||
                 look_up("--baseline", wanted, names, &index, error);
    roster->baseline = (guint)index;
    return found;
}

bool roster_load(Roster *roster, const Options *options, int stage_fd, GError **error)
{
    *roster = (Roster){.options = options,
                       .stage_fd = stage_fd,
                       .loaded_at = read_clock(CLOCK_REALTIME_COARSE),
                       .manifest = g_key_file_new(),
                       .backends = g_ptr_array_new_with_free_func(backend_free),
                       .copiers = g_ptr_array_new_with_free_func(backend_free),
                       .filters = g_array_new(false, false, sizeof(KnownFilter))};
    for (int i = 0; builtin_filters[i]; i++)
        add_filter(roster, (KnownFilter){builtin_filters[i], ""}, NULL);

    g_autofree char *manifest = plugin_folder_file("backends.ini");
    if (!g_key_file_load_from_file(roster->manifest, manifest, G_KEY_FILE_NONE, error)) {
        g_prefix_error(error, "bench is not fully installed: %s: ", manifest);
        return false;
    }
    static const char *const all[] = {"all", NULL};
    return enrol_list(roster, *options->backends ? (const char *const *)options->backends : all,
                      error) &&
           (!options->baseline || find_baseline(roster, options->baseline, error));
}

bool roster_open(const Roster *roster, GError **error)
{
    for (guint i = 0; i < roster->backends->len; i++) {
        Backend *backend = roster->backends->pdata[i];
        if (!backend_ready(backend) && backend->start.status == STATUS_BAD_OPTION)
            return FAIL(error, "%s: %s", backend->spec->name, backend->start.error.text);
    }
    return true;
}

void roster_clear(Roster *roster)
{
    g_clear_pointer(&roster->backends, g_ptr_array_unref);
    g_clear_pointer(&roster->copiers, g_ptr_array_unref);
    g_clear_pointer(&roster->filters, g_array_unref);
    g_clear_pointer(&roster->manifest, g_key_file_unref);
}

static bool same_hardware(const fb_device *a, const fb_device *b)
{
    return a->type == b->type && (a->type == FB_CPU || g_str_equal(a->name, b->name));
}

/* The backend that the manifest names for this type of device, or NULL. */
static char *usual_copier(const Roster *roster, fb_device_type type)
{
    g_auto(GStrv) names = g_key_file_get_groups(roster->manifest, NULL);
    for (int i = 0; names[i]; i++) {
        g_autofree char *on = g_key_file_get_string(roster->manifest, names[i], "ceiling_on", NULL);
        if (g_strcmp0(on, device_type_names[type]) == 0)
            return g_strdup(names[i]);
    }
    return NULL;
}

/* With no setting but the device of `other`: the rest may swap the kernel or slow it on purpose. */
static Backend *plain_backend_beside(const Backend *other, const char *text)
{
    Backend *backend = backend_new(other->roster, text, NULL);
    g_strfreev(backend->spec->keys);
    g_strfreev(backend->spec->values);
    backend->spec->keys = g_strdupv((char *[]){"device", NULL});
    backend->spec->values = g_strdupv((char *[]){(char *)device_spec_of(other), NULL});
    return backend;
}

/* The usual one, so that the ceiling does not depend on what is listed. On a device that it cannot
 * reach, `backend` itself. */
static Backend *new_copier(const Roster *roster, const Backend *backend)
{
    g_autofree char *usual = usual_copier(roster, backend->device.type);
    if (backend->device.type == FB_CPU)
        return usual ? backend_new(roster, usual, NULL) : NULL;
    if (usual) {
        Backend *copier = plain_backend_beside(backend, usual);
        if (backend_ready(copier) && same_hardware(&copier->device, &backend->device))
            return copier;
        backend_free(copier);
    }
    return plain_backend_beside(backend, backend->spec->text);
}

Backend *roster_copier(const Roster *roster, const Backend *backend)
{
    if (backend->device.type == FB_EMULATED)
        return NULL;
    for (guint i = 0; i < roster->copiers->len; i++) {
        Backend *copier = roster->copiers->pdata[i];
        if (same_hardware(&copier->device, &backend->device))
            return copier;
    }
    Backend *copier = new_copier(roster, backend);
    if (copier) {
        copier->device = backend->device;
        g_ptr_array_add(roster->copiers, copier);
    }
    return copier;
}
