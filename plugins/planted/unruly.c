// A plug-in that misbehaves outside any case. UNRULY says where and how: "entry exit",
// "supports hang". Its one kernel copies.
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "neonpool/plugin.h"

static void misbehave(const char* place) {
  const char* order = getenv("UNRULY");
  if (order == NULL || strncmp(order, place, strlen(place)) != 0) return;
  if (strstr(order, "exit")) exit(0);
  if (strstr(order, "abort")) abort();
  if (strstr(order, "print")) puts("hello");
  if (strstr(order, "interrupt")) kill(getppid(), SIGINT);
  while (strstr(order, "sleep")) pause();
  for (volatile bool stuck = strstr(order, "hang") != NULL; stuck;) {
  }
}

__attribute__((constructor)) static void load(void) { misbehave("load"); }

static bool supports(const poolcheck_problem* p) {
  if (p->channels == 3) misbehave("supports");
  return p->op == POOLCHECK_MAX && p->type == POOLCHECK_U8 && p->plain && p->rank == 1 &&
         p->width.kernel == 1 && p->width.stride == 1;
}

static const char* stage(const poolcheck_problem* p, const poolcheck_tensors* t, void* state) {
  (void)p, (void)t, (void)state;
  return NULL;
}

static const char* run(const poolcheck_problem* p, const poolcheck_tensors* t, void* state) {
  (void)state;
  memcpy(t->output, t->input, (size_t)(p->batch * p->channels * p->width.input));
  return NULL;
}

const poolcheck_plugin* poolcheck_plugin_entry(void) {
  static const poolcheck_kernel kernel = {
      .name = "copy", .supports = supports, .run = run, .stage = stage};
  static const poolcheck_plugin plugin = {POOLCHECK_PLUGIN_VERSION, "unruly", "1", &kernel, 1};
  misbehave("entry");
  return &plugin;
}
