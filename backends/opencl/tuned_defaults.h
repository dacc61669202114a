/* The launch that a hand-written kernel gets where neither the user nor a tuning names one. */
#pragma once

#include "tuned_kernels.h"

typedef struct {
    size_t pixels, rows;
} StripSize;

/* Of the GPU's shape, in a large image. */
StripSize usual_strip(const TunedKernel *kernel, const launch *launch);

void prefer_cpu_launch(const TunedKernel *kernel, launch *launch);
void prefer_gpu_launch(const TunedKernel *kernel, launch *launch);
