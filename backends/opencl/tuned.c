/* Provides the hand-written kernels: a job's source and macros, and what --tune may try. */
#include "embedded.h"
#include "sides.h"
#include "tuned_defaults.h"

/* In a span. */
enum { MAX_GPU_VECTORS = 8, MAX_CPU_VECTORS = 128 };

/* ---- Plans ---- */

static fb_status check_pixels(const TunedKernel *kernel, const launch *launch, fb_error *error)
{
    const size_t *pixels = launch->pixels;
    size_t unit = pixel_unit(kernel, launch);
    size_t most = unit * (launch->shape == SHAPE_GPU ? MAX_GPU_VECTORS : MAX_CPU_VECTORS);
    if (pixels[0] % unit != 0 || pixels[0] > most) {
        return fb_fail(error, FB_UNSUPPORTED,
                       "pixels= must start with a multiple of %zu, up to %zu, for this kernel",
                       unit, most);
    }
    if (pixels[2] > 1 && (pixels[1] > 1 || !kernel->for_floats))
        return fb_fail(error, FB_UNSUPPORTED, "pixels= must be WxH, or Wx1xD for a volume");
    return FB_OK;
}

/* Unrolling keeps the rings in registers: the whole strip if that is short, else one cycle. */
static int period_of(const TunedKernel *kernel, const launch *launch)
{
    int reach = reach_of(kernel, launch->job);
    size_t steps = launch->pixels[1] * launch->pixels[2] + 2 * (size_t)reach;
    if (kernel->max_unrolled_radius && radius_of(launch->job) > kernel->max_unrolled_radius)
        return 1;
    if (steps <= MAX_UNROLLED_STEPS)
        return (int)steps;
    return cycle_of(kernel, launch->job);
}

/* A short strip is prefetched whole, unless it is so short that its loads all start at once. */
static int preset_prefetch(const launch *launch)
{
    size_t rows = launch->pixels[1] * launch->pixels[2];
    enum { SHORTEST_STRIP = 5, STEPS_AHEAD = 6 };
    if (rows < SHORTEST_STRIP || launch->job->src.format == FB_F32)
        return 0;
    return rows < MAX_UNROLLED_STEPS ? MAX_UNROLLED_STEPS : STEPS_AHEAD;
}

static void define_gpu_walk(const TunedKernel *kernel, launch *launch, size_t span)
{
    const fb_job *job = launch->job;
    launch_define(launch, "SRC_ALIGNMENT=%d", alignment_of(&job->src));
    launch_define(launch, "DST_ALIGNMENT=%d", alignment_of(&job->dst));
    launch_define(launch, "NVIDIA_SM=%d", launch->device->nvidia_sm);
    launch_define(launch, "PERIOD=%d", period_of(kernel, launch));
    launch_tunable(launch, "PREFETCH", preset_prefetch(launch));
    /* On a CPU, unrolling this shape and building it for each width would only be slow. */
    launch_define(launch, "IN_REGISTERS=%d", is_on_gpu(launch));
    launch_define(launch, "TAIL=%zu",
                  is_on_gpu(launch) ? (fb_row_bytes(&job->dst) - 1) % span + 1 : 0);
}

static void define_walk(const TunedKernel *kernel, launch *launch)
{
    const fb_job *job = launch->job;
    int reach = reach_of(kernel, job);
    size_t span = launch->pixels[0] * span_per_pixel(kernel, job);
    bool is_flat = job->src.depth == 1 && launch->pixels[2] == 1 && !fb_is(job, "gradient");
    launch_define(launch, "SPAN=%zu", span);
    launch_define(launch, "REACH=%d", reach);
    launch_define(launch, "PLANES=%d", is_flat ? 1 : 2 * reach + 1);
    if (kernel->define)
        launch_define(launch, "%s", kernel->define);
    if (launch->shape == SHAPE_GPU)
        define_gpu_walk(kernel, launch, span);
}

static fb_status plan(launch *launch, fb_error *error)
{
    const fb_job *job = launch->job;
    const TunedKernel *kernel = kernel_for(job);
    if (!kernel)
        return fb_fail(error, FB_UNSUPPORTED, "no tuned kernel for %s", job->filter->name);
    if (launch->shape == SHAPE_GPU)
        prefer_gpu_launch(kernel, launch);
    else
        prefer_cpu_launch(kernel, launch);
    fb_status status = check_pixels(kernel, launch, error);
    if (status != FB_OK)
        return status;

    launch->sources[0] = launch->shape == SHAPE_GPU ? gpu_shape_cl : cpu_shape_cl;
    launch->sources[1] = kernel->source;
    launch->sources[2] = walk_cl;
    launch->items[0] = columns_of(kernel, job, launch->pixels[0]);
    if (kernel->for_floats)
        launch->table = launch_transform_table(job);
    define_walk(kernel, launch);
    return FB_OK;
}

/* ---- Tuning: the default, and its neighbours along each axis in turn ---- */

static void add_candidate(fb_tunings *tunings, const launch *preset, size_t pixels, size_t rows)
{
    bool walks_z = preset->pixels[2] > 1;
    const size_t sides[] = {pixels, walks_z ? 1 : rows, walks_z ? rows : 1};
    launch_add_tuning(tunings, "pixels=%s", sides_format(sides).text);
}

static void list_tunings(const launch *preset, fb_tunings *tunings)
{
    /* The preset's own sides change with the image's size, and a candidate's name may not. */
    launch_add_tuning(tunings, "default");
    size_t pixels = preset->pixels[0];
    if (preset->shape == SHAPE_CPU) {
        for (size_t rows = 32; rows <= 128; rows *= 4) {
            for (size_t width = pixels / 2; width <= 2 * pixels; width *= 2)
                add_candidate(tunings, preset, width, rows);
        }
        return;
    }
    size_t usual_rows = usual_strip(kernel_for(preset->job), preset).rows;
    size_t longest = usual_rows == LONG ? LONG : usual_rows * 3 / 2;
    add_candidate(tunings, preset, pixels, usual_rows / 4 + 1);
    add_candidate(tunings, preset, pixels, usual_rows / 2);
    add_candidate(tunings, preset, pixels, longest);
    add_candidate(tunings, preset, pixels / 2, usual_rows);
    if (usual_rows < LONG)
        add_candidate(tunings, preset, pixels * 2, usual_rows);
    launch_add_tuning(tunings, "PREFETCH=%d", preset_prefetch(preset) ? 0 : MAX_UNROLLED_STEPS);
    static const char *const groups[] = {"32x4", "32x8", "64x2", "128x1", "256x1"};
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        launch_add_tuning(tunings, "local=%s", groups[i]);
}

const kernel_provider tuned_provider = {.plan = plan, .list_tunings = list_tunings};
