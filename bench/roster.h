/* The backends of a run, each with its worker, and the filters that they know between them. */
#pragma once

#include "options.h"
#include "process.h"
#include "spec.h"

typedef struct Roster Roster;

typedef struct {
    const Roster *roster;
    Spec *spec;
    char *path;
    char *needs; /* what a built-in backend needs installed; NULL for a user's plugin */
    bool named;  /* asked for by name, so it must run something */
    bool ran;
    PluginDescription plugin;
    fb_device device;
    Process *process; /* NULL until it is needed, and again after a failure */
    bool opened;
    Outcome start;   /* a failure to load or open, which stands for every case */
    double start_ns; /* what loading and opening last took */
} Backend;

typedef struct {
    const fb_filter *filter;
    const char *plugin; /* the path of the plugin that brings it; empty if it is built in */
} KnownFilter;

struct Roster {
    const Options *options;
    int stage_fd;
    GKeyFile *manifest;
    GPtrArray *backends; /* as listed */
    GPtrArray *copiers;  /* unlisted backends that measure a device's copy speed */
    GArray *filters;     /* KnownFilter */
    guint baseline;
    int64_t loaded_at; /* by the clock that stamps files, which lags the exact one */
};

/* Loads every plugin and checks its options. One that is not installed is no error. */
bool roster_load(Roster *roster, const Options *options, int stage_fd, GError **error);

/* Opens every backend. Fails only if one says that the command is at fault. */
bool roster_open(const Roster *roster, GError **error);

void roster_clear(Roster *roster);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Roster, roster_clear)

/* The backend whose `copy` is the ceiling for the device of `backend`, or NULL. */
Backend *roster_copier(const Roster *roster, const Backend *backend);

/* Starts and opens it if need be; false if `start` holds a failure. */
bool backend_ready(Backend *backend);

/* Ends its worker. The next backend_ready starts a new one. */
bool backend_stop(Backend *backend, Outcome *outcome);

/* False once a file that a new worker would read has been rebuilt or edited during the run. */
bool backend_is_unchanged(const Backend *backend);

/* For calls that do not depend on a case. */
double fixed_timeout_ns(const Options *options);
