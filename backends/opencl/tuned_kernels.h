/* The hand-written kernels, and the sizes that follow from a job. kernels/opencl/tuned/layout.cl
 * explains the terms. */
#pragma once

#include "launch.h"

enum {
    GPU_LANES = 4,
    CPU_LANES = 64,
    MAX_UNROLLED_STEPS = 16,
    LONG = 128, /* rows */
};

/* What a GPU's work-item takes on, in a large image. Short strips keep the most loads in flight, so
 * they are only as long as it takes to spread the work on the rows above and below. */
typedef struct {
    int max_radius; /* 0 for any */
    int gray_pixels, colour_pixels;
    int rows;
} Strip;

typedef struct {
    const char *filter;
    const char *source;
    const char *define;
    bool for_floats;         /* else for the 8-bit formats */
    bool whole_pixels;       /* else every byte is treated alike */
    bool keeps_new_row;      /* its ring has one row more than RING */
    bool is_long_code;       /* so work-items do well to run it side by side */
    int reach;               /* beyond the radius */
    int cycle;               /* steps after which every ring is back at its start; 0 for one ring */
    int max_unrolled_radius; /* past this, one step is code enough; 0 for any */
    const Strip *strips;     /* the first that covers the radius */
} TunedKernel;

/* NULL if there is none. */
const TunedKernel *kernel_for(const fb_job *job);

int radius_of(const fb_job *job);
int reach_of(const TunedKernel *kernel, const fb_job *job);
int cycle_of(const TunedKernel *kernel, const fb_job *job);

/* 16, 4 or 1: what divides the stride. */
int alignment_of(const fb_image *image);

/* Bytes of span for each pixel asked for. Three divides no vector, so where every byte is treated
 * alike an RGB span is as long as an RGBA one. */
size_t span_per_pixel(const TunedKernel *kernel, const fb_job *job);

/* pixels= must be a multiple of this. */
size_t pixel_unit(const TunedKernel *kernel, const launch *launch);

/* Strips side by side, if each is `pixels` wide. */
size_t columns_of(const TunedKernel *kernel, const fb_job *job, size_t pixels);

static inline size_t ceiling_ratio(size_t count, size_t unit)
{
    return (count + unit - 1) / unit;
}

static inline bool is_on_gpu(const launch *launch)
{
    return launch->device->description.type == FB_GPU;
}
