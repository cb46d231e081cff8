#pragma once

// Notices when a process is the child of a fork() that left threads behind. GCC's OpenMP runtime
// keeps its threads between parallel regions, and in such a child it would wait for them forever.

#ifdef _OPENMP

#include <atomic>

#include <pthread.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

namespace assay::detail {

/// Whether this process had ever started a thread when it last forked.
inline std::atomic<bool> had_threads_at_fork{false};

/// Whether this process, or an ancestor of it, was forked from one that had started a thread.
inline std::atomic<bool> has_lost_threads{false};

/// Any thread counts, since other code may have started OpenMP's. Only glibc can say that there has
/// been none, so that the child may use threads.
inline void before_fork() {
#if __has_include(<sys/single_threaded.h>)
    if (__libc_single_threaded != 0) {
        return;
    }
#endif
    had_threads_at_fork = true;
}

inline void in_forked_child() { has_lost_threads = had_threads_at_fork.load(); }

/// The handlers are installed at start-up, because a fork may come before assay's first call.
inline const bool watches_forks = pthread_atfork(before_fork, nullptr, in_forked_child) == 0;

}  // namespace assay::detail

#endif
