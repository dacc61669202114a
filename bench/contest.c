#include "contest.h"

#include "progress.h"
#include "rounds.h"
#include "save.h"
#include "tune.h"

static double scaled_timeout_ns(const Task *task, double reference_ns)
{
    const double for_a_compiler = 20 * SECOND;
    const double for_a_thousand_taps_a_byte = 3000 * (double)fb_image_bytes(&task->src);
    const double for_code_far_slower_than_plain_c = 30 * reference_ns;
    return for_a_compiler + MAX(for_a_thousand_taps_a_byte, for_code_far_slower_than_plain_c);
}

/* Every supporting backend gets the expected output, or the reason that there is none. */
static void begin(Contest *contest, Stage *stage, const Task *task)
{
    const Options *options = contest->roster->options;
    bool wanted = false;
    for (guint i = 0; i < contest->listed; i++) {
        Entrant *entrant =
            entrant_new(contest->roster->backends->pdata[i], task, fixed_timeout_ns(options));
        g_ptr_array_add(contest->entrants, entrant);
        wanted |= entrant_begin(entrant);
    }
    progress_show("computing the expected output");
    double reference_ns = 0;
    Outcome outcome = {STATUS_OK};
    if (wanted)
        stage_expected(stage, task, &reference_ns, &outcome);
    for (guint i = 0; i < contest->listed; i++) {
        Entrant *entrant = contest->entrants->pdata[i];
        if (is_running(entrant))
            entrant->outcome = outcome;
        if (options->timeout_ns == 0)
            entrant->timeout_ns = scaled_timeout_ns(task, reference_ns);
    }
}

/* A copy of as many of the input's rows as move the same bytes as the task does. Its rows are
 * aligned, or a layout that slows the task would lower its ceiling too. */
static Task copy_of_same_bytes(Task task)
{
    size_t in = fb_pixel_bytes(task.src.format);
    size_t out = fb_pixel_bytes(task.dst.format);
    int height = (int)(((size_t)task.src.height * (in + out) + in) / (2 * in));
    task.dst = task.src = packed_image(task.src.width, height, task.src.depth, task.src.format);
    g_strlcpy(task.filter, "copy", sizeof task.filter);
    task.filter_plugin[0] = '\0';
    memcpy(task.expected_at, task.input_at, sizeof task.expected_at);
    task.row_padding = ALIGNED_ROWS;
    task.streams = 1;
    return task;
}

static const Entrant *enter_copier(Contest *contest, const Entrant *entrant)
{
    Backend *backend = roster_copier(contest->roster, entrant->backend);
    if (!backend)
        return NULL;
    for (guint i = contest->listed; i < contest->entrants->len; i++) {
        const Entrant *copier = contest->entrants->pdata[i];
        if (copier->backend == backend)
            return copier;
    }
    Task task = copy_of_same_bytes(entrant->task);
    Entrant *copier = entrant_new(backend, &task, entrant->timeout_ns);
    g_ptr_array_add(contest->entrants, copier);
    entrant_begin(copier);
    entrant_prepare(copier);
    entrant_check(copier, (Check){.input = FIRST_INPUT});
    return copier;
}

static bool verify_before(Contest *contest, Album *album, GError **error)
{
    const Options *options = contest->roster->options;
    for (guint i = 0; i < contest->listed; i++) {
        Entrant *entrant = contest->entrants->pdata[i];
        choose_tuning(entrant, options->tune);
        progress_show("preparing %s", entrant->backend->spec->name);
        entrant_prepare(entrant);
        if (!check_and_save(album, entrant, i + 1, (Check){.input = FIRST_INPUT}, error))
            return false;
        if (is_running(entrant) && !options->verify_only)
            entrant->copier = enter_copier(contest, entrant);
    }
    return true;
}

/* What the timed runs left; the same input again over poison, in case they skipped the work; and
 * the second input. */
static bool verify_after(const Contest *contest, Album *album, GError **error)
{
    const Check checks[] = {{.as_timed = true}, {.input = FIRST_INPUT}, {.input = SECOND_INPUT}};
    size_t first = contest->roster->options->verify_only ? G_N_ELEMENTS(checks) - 1 : 0;
    for (guint i = 0; i < contest->listed; i++) {
        Entrant *entrant = contest->entrants->pdata[i];
        progress_show("verifying %s", entrant->backend->spec->name);
        for (size_t k = first; k < G_N_ELEMENTS(checks); k++) {
            if (!check_and_save(album, entrant, i + 1, checks[k], error))
                return false;
        }
    }
    return true;
}

/* Workers exit before the last rows are written, so that a crash or hang at exit shows in one. */
static void end(const Contest *contest, bool is_last)
{
    for (guint i = 0; i < contest->entrants->len; i++) {
        Entrant *entrant = contest->entrants->pdata[i];
        entrant_end(entrant);
        if (is_last)
            backend_stop(entrant->backend, &entrant->outcome);
        entrant->backend->ran |= is_running(entrant);
    }
}

bool run_contest(Contest *contest, const Roster *roster, Stage *stage, const Plan *plan,
                 guint index, guint album_number, GError **error)
{
    const Options *options = roster->options;
    const Case *item = &g_array_index(plan->cases, Case, index);
    *contest = (Contest){.roster = roster,
                         .item = item,
                         .entrants = g_ptr_array_new_with_free_func(entrant_free),
                         .listed = roster->backends->len};
    g_auto(Album)
        album = {.folder = options->save, .stage = stage, .item = item, .number = album_number};
    progress_next_case(item->choice->known.filter->name);

    Task task;
    if (!stage_inputs(stage, item, options, &task, error))
        return false;
    begin(contest, stage, &task);
    const Entrant *baseline = contest->entrants->pdata[roster->baseline];
    Field field = {contest->entrants, contest->listed, baseline, options, &album};
    if (!verify_before(contest, &album, error) ||
        (!options->verify_only && !run_rounds(&field, error)) ||
        !verify_after(contest, &album, error))
        return false;
    end(contest, index + 1 == plan->cases->len);
    contest->rows = summarise(contest->entrants, contest->listed, baseline);
    return true;
}

void contest_clear(Contest *contest)
{
    g_clear_pointer(&contest->entrants, g_ptr_array_unref);
    g_free(contest->rows);
}
