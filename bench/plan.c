#include "plan.h"

#include "files.h"
#include "geometry.h"
#include "machine.h"
#include "progress.h"

/* A size with no width, and this format, leave the choice to the source. */
enum { SOURCE_FORMAT = -1 };

typedef struct {
    const Options *options;
    const Roster *roster;
    Plan *plan;
    GArray *sizes, *formats;
    GPtrArray *misfits; /* why combinations were left out */
} Planner;

static void choice_free(void *choice)
{
    g_free(((Choice *)choice)->params);
    g_free(choice);
}

char *format_list(unsigned format_bits)
{
    GString *text = g_string_new(NULL);
    for (int format = 0; format_names[format]; format++) {
        if (format_bits & FB_FORMAT_BIT(format))
            g_string_append_printf(text, "%s%s", text->len ? ", " : "", format_names[format]);
    }
    return g_string_free(text, false);
}

static bool choose_filter(const Planner *planner, const char *text, GError **error)
{
    g_autoptr(Spec) spec = parse_spec(text, error);
    if (!spec)
        return false;
    const GArray *known = planner->roster->filters;
    g_autofree const char **names = g_new0(const char *, known->len + 2);
    for (guint i = 0; i < known->len; i++)
        names[i] = g_array_index(known, KnownFilter, i).filter->name;
    names[known->len] = "all";
    int index = 0;
    if (!look_up("filter", spec->name, names, &index, error))
        return false;

    bool all = index == (int)known->len;
    for (int i = all ? 0 : index; i < (all ? index : index + 1); i++) {
        Choice *choice = g_new0(Choice, 1);
        g_ptr_array_add(planner->plan->choices, choice);
        choice->known = g_array_index(known, KnownFilter, i);
        choice->named = !all;
        if (!parse_arguments(choice->known.filter, spec, choice->arguments, error))
            return false;
        choice->params = format_arguments(choice->known.filter, choice->arguments);
    }
    return true;
}

static bool read_lists(const Planner *planner, GError **error)
{
    const Options *options = planner->options;
    for (char **text = options->filters; *text; text++) {
        if (!choose_filter(planner, *text, error))
            return false;
    }
    Size size = {0};
    for (char **text = options->sizes; *text; text++) {
        if (!parse_size(*text, &size, error))
            return false;
        g_array_append_val(planner->sizes, size);
    }
    int format = SOURCE_FORMAT;
    for (char **text = options->formats; *text; text++) {
        if (!look_up("format", *text, format_names, &format, error))
            return false;
        g_array_append_val(planner->formats, format);
    }
    if (!*options->sizes)
        g_array_append_val(planner->sizes, size);
    if (!*options->formats)
        g_array_append_val(planner->formats, format);
    return *options->filters || choose_filter(planner, "all", error);
}

static fb_image raw_layout(const Planner *planner)
{
    Size size = g_array_index(planner->sizes, Size, 0);
    int format = g_array_index(planner->formats, int, 0);
    bool described = planner->sizes->len == 1 && planner->formats->len == 1 && size.depth == 1 &&
                     format != SOURCE_FORMAT && format != FB_F32;
    return described ? packed_image(size.width, size.height, 1, format) : (fb_image){0};
}

static bool read_sources(const Planner *planner, GError **error)
{
    const Options *options = planner->options;
    GPtrArray *sources = planner->plan->sources;
    fb_image raw = raw_layout(planner);
    for (char **path = options->inputs; *path; path++) {
        Source *source = source_from_file(*path, &raw, error);
        if (!source)
            return false;
        g_ptr_array_add(sources, source);
        if (sources->len > 1)
            source_unload(source);
    }
    for (char **name = options->patterns; *name; name++) {
        int pattern = 0;
        if (!look_up("pattern", *name, pattern_names, &pattern, error))
            return false;
        g_ptr_array_add(sources, source_from_pattern(pattern, options->seed));
    }
    if (!sources->len)
        g_ptr_array_add(sources, source_from_pattern(PATTERN_PHOTO, options->seed));
    return true;
}

static double frame_bytes(const fb_image *layout, int row_padding)
{
    fb_image padded = frame_layout(*layout, row_padding);
    return 2 * ((double)padded.row_stride * fb_row_count(&padded) + 2 * (double)padded.guard);
}

/* The stage; a frame for each stream of each backend, for the copy beside them, and for the one
 * backend that is moving to fresh memory; the samples. */
static bool fits_in_memory(const Planner *planner, const fb_image *layout, GError **error)
{
    const Options *options = planner->options;
    double frame = frame_bytes(layout, options->row_padding);
    double copy = frame_bytes(layout, ALIGNED_ROWS);
    double needed = (double)fb_image_bytes(layout) * (options->save ? 5 : 4) +
                    (options->verify_only ? 0 : copy + MAX(copy, frame * options->streams));
    for (guint i = 0; i < planner->roster->backends->len; i++) {
        const Backend *backend = planner->roster->backends->pdata[i];
        if (backend->process)
            needed += frame * (backend->plugin.concurrent_jobs ? options->streams : 1) +
                      (double)sizeof(Sample) * MAX(options->iterations, 0);
    }
    const double gib = 1 << 30;
    double available = available_memory();
    return !(needed > available) || FAIL(error,
                                         "it needs %.1f GiB, past the limit of the %.1f GiB of "
                                         "memory at hand; name fewer backends or a smaller size",
                                         needed / gib, available / gib);
}

static bool is_runnable(const Planner *planner, const Source *source, const fb_image *layout,
                        GError **error)
{
    Geometry geometry = source_geometry(source, layout);
    double unused[3][3];
    if (source->picture.image.format == FB_F32 && geometry.axes > source->picture.geometry.axes)
        return FAIL(error, "--size has more axes than the file's %d",
                    source->picture.geometry.axes);
    return check_size_limits(layout->width, layout->height, layout->depth, layout->format, error) &&
           invert_transform(&geometry, unused, error) && fits_in_memory(planner, layout, error) &&
           (!planner->options->save || can_encode(layout->format, error));
}

/* Takes `reason`. */
static void leave_out(const Planner *planner, char *reason)
{
    if (g_ptr_array_find_with_equal_func(planner->misfits, reason, g_str_equal, NULL))
        g_free(reason);
    else
        g_ptr_array_add(planner->misfits, reason);
}

static bool add_cases(const Planner *planner, Source *source, Size size, int format, GError **error)
{
    const fb_image *own = &source->picture.image;
    if (!size.width)
        size =
            source->is_file ? (Size){own->width, own->height, own->depth} : (Size){1920, 1080, 1};
    if (format == SOURCE_FORMAT)
        format = size.depth > 1 ? FB_F32 : source->is_file ? (int)own->format : FB_GRAY8;
    if (format != FB_F32 && (size.depth > 1 || own->format == FB_F32)) {
        leave_out(planner,
                  g_strdup_printf("a volume's format is f32, not %s", format_names[format]));
        return true;
    }
    fb_image layout = packed_image(size.width, size.height, size.depth, format);
    if (!is_runnable(planner, source, &layout, error)) {
        g_autofree char *name = size_name(&layout);
        g_prefix_error(error, "%s at %s %s: ", source->label, name, format_names[format]);
        return false;
    }
    for (guint i = 0; i < planner->plan->choices->len; i++) {
        Choice *choice = planner->plan->choices->pdata[i];
        const fb_filter *filter = choice->known.filter;
        if (filter->formats & FB_FORMAT_BIT(format)) {
            choice->used = true;
            g_array_append_val(planner->plan->cases, ((Case){choice, source, layout}));
        } else if (choice->named) {
            g_autofree char *formats = format_list(filter->formats);
            leave_out(planner, g_strdup_printf("%s takes --format %s, not %s", filter->name,
                                               formats, format_names[format]));
        }
    }
    return true;
}

/* In a sweep some combinations may not fit, but every filter that was named must run. */
static bool report_misfits(const Planner *planner, GError **error)
{
    bool complete = planner->plan->cases->len > 0;
    for (guint i = 0; i < planner->plan->choices->len; i++) {
        const Choice *choice = planner->plan->choices->pdata[i];
        complete &= choice->used || !choice->named;
    }
    g_ptr_array_add(planner->misfits, NULL);
    g_autofree char *reasons = g_strjoinv("; ", (char **)planner->misfits->pdata);
    if (complete && *reasons)
        complain("left out of the sweep: %s", reasons);
    return complete || FAIL(error, "%s", reasons);
}

bool make_plan(Plan *plan, const Options *options, const Roster *roster, GError **error)
{
    *plan = (Plan){g_ptr_array_new_with_free_func(choice_free),
                   g_ptr_array_new_with_free_func(source_free),
                   g_array_new(false, false, sizeof(Case))};
    g_autoptr(GArray) sizes = g_array_new(false, false, sizeof(Size));
    g_autoptr(GArray) formats = g_array_new(false, false, sizeof(int));
    g_autoptr(GPtrArray) misfits = g_ptr_array_new_with_free_func(g_free);
    Planner planner = {options, roster, plan, sizes, formats, misfits};
    if (!read_lists(&planner, error) || !read_sources(&planner, error))
        return false;
    for (guint source = 0; source < plan->sources->len; source++) {
        for (guint size = 0; size < sizes->len; size++) {
            for (guint format = 0; format < formats->len; format++) {
                if (!add_cases(&planner, plan->sources->pdata[source],
                               g_array_index(sizes, Size, size),
                               g_array_index(formats, int, format), error))
                    return false;
            }
        }
    }
    return report_misfits(&planner, error);
}

void plan_clear(Plan *plan)
{
    g_clear_pointer(&plan->cases, g_array_unref);
    g_clear_pointer(&plan->choices, g_ptr_array_unref);
    g_clear_pointer(&plan->sources, g_ptr_array_unref);
}
