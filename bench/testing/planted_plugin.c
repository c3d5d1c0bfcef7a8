// A plug-in for poolbench's tests: f32 nhwc max pooling, with the flaw that PLANTED names.
#include <stdlib.h>
#include <string.h>

#include "neonpool/plugin.h"

static const char* flaw = "";
/// The work of a call in percent, of which the part over 100 is done twice.
static int64_t effort = 100;

static bool supports(const poolcheck_problem* p) {
  return p->plain && p->op == POOLCHECK_MAX && p->type == POOLCHECK_F32 &&
         p->layout == POOLCHECK_NHWC && p->rank == 2 && p->batch == 1;
}

static void pool_row(const poolcheck_problem* p, const float* in, float* out, int64_t y) {
  for (int64_t x = 0; x < p->width.output; ++x) {
    for (int64_t c = 0; c < p->channels; ++c) {
      float best = -2;
      for (int64_t i = 0; i < p->height.kernel; ++i) {
        for (int64_t j = 0; j < p->width.kernel; ++j) {
          const float tap = in[(y * p->height.stride + i) * p->input_strides.height +
                               (x * p->width.stride + j) * p->channels + c];
          best = tap > best ? tap : best;
        }
      }
      out[(y * p->width.output + x) * p->channels + c] = best;
    }
  }
}

static const char* run(const poolcheck_problem* p, const poolcheck_tensors* t, void* state) {
  (void)state;
  if (strcmp(flaw, "crash") == 0 && p->channels == 3) abort();
  if (strcmp(flaw, "error") == 0) return "out of luck";
  const int64_t rows = p->height.output * effort / 100 - (strcmp(flaw, "last_row") == 0);
  for (int64_t y = 0; y < rows; ++y) pool_row(p, t->input, t->output, y % p->height.output);
  return NULL;
}

const poolcheck_plugin* poolcheck_plugin_entry(void) {
  static const poolcheck_kernel kernel = {.name = "max", .supports = supports, .run = run};
  static const poolcheck_plugin plugin = {POOLCHECK_PLUGIN_VERSION, "planted", "1.0", &kernel, 1};
  const char* planted = getenv("PLANTED");
  if (planted != NULL) flaw = planted;
  effort += strtol(flaw, NULL, 10);
  return &plugin;
}
