#include "tuned_kernels.h"

#include "embedded.h"

static const Strip by_radius[] = {
    {1, 16, 4, 4}, {2, 16, 4, 8}, {3, 16, 4, 10}, {7, 16, 4, LONG}, {0, 8, 2, LONG}};

#define STRIPS(...)           \
    .strips = (const Strip[]) \
    {                         \
        __VA_ARGS__           \
    }

static const TunedKernel kernels[] = {
    {"copy", copy_cl, STRIPS({0, 16, 4, 2})},
    {"noise", noise_cl, STRIPS({0, 16, 4, 4})},
    {"sobel", sobel_cl, .reach = 1, STRIPS({0, 16, 8, 4})},
    {"sharpen", sharpen_cl, .reach = 1, .strips = by_radius},
    {"gaussian", gaussian_cl, .strips = by_radius},
    {"blur", blur_cl, .strips = by_radius},
    {"erode", morphology_cl, "EXTREME=lesser", .strips = by_radius},
    {"dilate", morphology_cl, "EXTREME=greater", .strips = by_radius},
    {"median", median_cl, STRIPS({1, 16, 4, 12}, {0, 4, 1, 8})},
    {"bilateral", bilateral_cl, .whole_pixels = true, .keeps_new_row = true, .is_long_code = true,
     .max_unrolled_radius = 2, STRIPS({0, 4, 4, 8})},
    {"edges", edges_cl, .reach = 4, .cycle = 4, STRIPS({0, 16, 16, LONG})},
    {"copy", copy_cl, .for_floats = true, STRIPS({0, 4, 4, 2})},
    {"gaussian", gaussian_volume_cl, .for_floats = true, .whole_pixels = true,
     STRIPS({0, 4, 4, 8})},
    {"gradient", gradient_cl, .for_floats = true, .whole_pixels = true, .reach = 1,
     STRIPS({0, 4, 4, 8})},
};

const TunedKernel *kernel_for(const fb_job *job)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++) {
        if (fb_is(job, kernels[i].filter) && kernels[i].for_floats == (job->src.format == FB_F32))
            return &kernels[i];
    }
    return NULL;
}

int radius_of(const fb_job *job)
{
    return (int)fb_argument(job, "radius");
}

int reach_of(const TunedKernel *kernel, const fb_job *job)
{
    return kernel->reach + radius_of(job);
}

int cycle_of(const TunedKernel *kernel, const fb_job *job)
{
    return kernel->cycle ?: MAX(2 * reach_of(kernel, job), 2) + kernel->keeps_new_row;
}

int alignment_of(const fb_image *image)
{
    return image->row_stride % 16 == 0 ? 16 : image->row_stride % 4 == 0 ? 4 : 1;
}

size_t span_per_pixel(const TunedKernel *kernel, const fb_job *job)
{
    return job->dst.format == FB_RGB8 && !kernel->whole_pixels ? 4
                                                               : fb_pixel_bytes(job->dst.format);
}

size_t pixel_unit(const TunedKernel *kernel, const launch *launch)
{
    size_t lanes = launch->shape == SHAPE_GPU ? GPU_LANES : CPU_LANES;
    return kernel->whole_pixels ? lanes : lanes / span_per_pixel(kernel, launch->job);
}

size_t columns_of(const TunedKernel *kernel, const fb_job *job, size_t pixels)
{
    return ceiling_ratio(fb_row_bytes(&job->dst), pixels * span_per_pixel(kernel, job));
}
