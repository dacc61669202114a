#include "tuned_defaults.h"

#include "sides.h"

/* What a compute unit holds at once if each takes all the registers it may. */
enum { ITEMS_A_UNIT = 256 };

void prefer_cpu_launch(const TunedKernel *kernel, launch *launch)
{
    enum { ROWS = 64, STRIPS_A_THREAD = 4 };
    const fb_job *job = launch->job;
    size_t pixels = job->dst.format == FB_GRAY8 ? 2048 : 512;
    size_t strips =
        columns_of(kernel, job, pixels) * ceiling_ratio((size_t)fb_row_count(&job->src), ROWS);
    bool are_few = strips < (size_t)STRIPS_A_THREAD * launch->device->compute_units;
    launch_prefer(launch->pixels, pixels, are_few ? ROWS / 4 : ROWS, 1);
    launch_prefer(launch->local, 1, 1, 1);
}

/* As wide as the image can fill. Short strips lie two or more deep, to share rows in the cache. */
static void prefer_gpu_group(const TunedKernel *kernel, launch *launch, size_t columns, size_t rows)
{
    enum { NARROWEST = 4, WARP = 32 };
    size_t items = rows == LONG || kernel->is_long_code ? ITEMS_A_UNIT : ITEMS_A_UNIT / 2;
    size_t width = rows == LONG ? items : kernel->is_long_code ? WARP : 2 * WARP;
    while (width > WARP && ceiling_ratio(columns, width) * width > columns + columns / 8)
        width /= 2;
    if (columns <= WARP / 2)
        width = NARROWEST;
    launch_prefer(launch->local, width, items / width, 1);
}

/* At most `rows`, and so that long strips come in waves that each fill the device. Short strips
 * shrink only in an image that is too small for one wave. */
static size_t rows_for_full_waves(const launch *launch, size_t columns, size_t rows)
{
    size_t height = (size_t)fb_row_count(&launch->job->src);
    size_t groups =
        (size_t)launch->device->compute_units * ITEMS_A_UNIT / (size_t)sides_product(launch->local);
    size_t groups_down = groups / ceiling_ratio(columns, launch->local[0]);
    size_t strips_a_wave = MAX(groups_down, 1) * launch->local[1];
    size_t waves = ceiling_ratio(height, strips_a_wave * rows);
    if (waves > 1 && rows < LONG)
        return rows;
    size_t even_rows = 2 * ceiling_ratio(height, 2 * strips_a_wave * waves);
    return MIN(even_rows, rows);
}

/* A walk that is not unrolled whole takes whole cycles, so the rows that fill its last are free. */
static size_t rows_for_full_cycles(const TunedKernel *kernel, const fb_job *job, size_t rows)
{
    size_t lead = 2 * (size_t)reach_of(kernel, job);
    size_t cycle = (size_t)cycle_of(kernel, job);
    if (rows + lead <= MAX_UNROLLED_STEPS)
        return rows;
    return ceiling_ratio(rows + lead, cycle) * cycle - lead;
}

/* Where rows travel byte by byte, each access touches all the memory of a warp's spans. So those
 * are as narrow as the cost of loading their halos allows. */
static StripSize narrowed_for_bytes(const TunedKernel *kernel, const launch *launch, StripSize size)
{
    enum { WIDEST_HALO = 8, FEWEST_ROWS = 8 };
    size_t halo = (size_t)reach_of(kernel, launch->job) * fb_pixel_bytes(launch->job->src.format);
    size_t unit = pixel_unit(kernel, launch);
    if (halo > WIDEST_HALO)
        return size;
    return (StripSize){halo ? MAX(size.pixels / 2, unit) : unit, MAX(size.rows, FEWEST_ROWS)};
}

StripSize usual_strip(const TunedKernel *kernel, const launch *launch)
{
    const fb_job *job = launch->job;
    const Strip *strip = kernel->strips;
    while (strip->max_radius && strip->max_radius < radius_of(job))
        strip++;
    StripSize size = {job->src.format == FB_GRAY8 ? strip->gray_pixels : strip->colour_pixels,
                      strip->rows};
    bool has_words = alignment_of(&job->src) > 1 && alignment_of(&job->dst) > 1;
    return has_words ? size : narrowed_for_bytes(kernel, launch, size);
}

void prefer_gpu_launch(const TunedKernel *kernel, launch *launch)
{
    const fb_job *job = launch->job;
    StripSize strip = usual_strip(kernel, launch);
    size_t pixels = strip.pixels;
    size_t columns = columns_of(kernel, job, launch->pixels[0] ? launch->pixels[0] : pixels);
    size_t rows = strip.rows;
    if (is_on_gpu(launch)) {
        prefer_gpu_group(kernel, launch, columns, rows);
        rows = rows_for_full_waves(launch, columns, rows);
        if (strip.rows == LONG)
            rows = rows_for_full_cycles(kernel, job, rows);
    } else {
        /* A CPU's driver would build the kernel again for each size's launch. */
        launch_prefer(launch->local, 8, 2, 1);
    }
    bool walks_z = reach_of(kernel, job) > 0 && (size_t)job->src.depth >= rows;
    launch_prefer(launch->pixels, pixels, walks_z ? 1 : rows, walks_z ? rows : 1);
}
