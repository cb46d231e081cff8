#pragma once

// Each thread has a floating-point mode: its rounding direction, whether it flushes subnormal
// numbers to zero, and which operations trap. Loading any library that was linked with -ffast-math
// can change it. assay computes in the standard mode, and gives the caller's mode back afterwards.

#include <cfenv>
#include <cstdint>
#include <utility>

namespace assay::detail {

#if defined(__x86_64__)

/// The mode on x86-64: the register MXCSR, which governs float and double, and the x87 control
/// word, which governs `long double` and `strtod`. The default values are the standard mode.
struct float_mode {
    std::uint32_t bits = 0x1f80;
    std::uint16_t x87_bits = 0x37f;

    static float_mode current() {
        float_mode mode;
        asm volatile("stmxcsr %0\n\tfnstcw %1" : "=m"(mode.bits), "=m"(mode.x87_bits));
        return mode;
    }

    /// Ignores the low six bits of MXCSR, which only record the exceptions that have occurred.
    [[nodiscard]] bool is_standard() const {
        return (bits & ~0x3fU) == float_mode{}.bits && x87_bits == float_mode{}.x87_bits;
    }

    /// Puts this thread in this mode. It first clears the recorded x87 exceptions, since one of
    /// those would trap as soon as it was unmasked.
    void apply() const {
        asm volatile("ldmxcsr %0\n\tfnclex\n\tfldcw %1" : : "m"(bits), "m"(x87_bits) : "memory");
    }

    static void apply_standard() { float_mode{}.apply(); }
};

#elif defined(__aarch64__)

/// The mode on AArch64: the register FPCR, which is 0 in the standard mode.
struct float_mode {
    std::uint64_t bits = 0;

    static float_mode current() {
        float_mode mode;
        asm volatile("mrs %0, fpcr" : "=r"(mode.bits));
        return mode;
    }

    [[nodiscard]] bool is_standard() const { return bits == 0; }
    void apply() const { asm volatile("msr fpcr, %0" : : "r"(bits) : "memory"); }
    static void apply_standard() { float_mode{}.apply(); }
};

#else

/// The mode on any other processor, through <cfenv>. That is slower than reading a register, and
/// cannot tell whether a mode is the standard one, so the mode is always switched.
struct float_mode {
    std::fenv_t environment{};

    static float_mode current() {
        float_mode mode;
        std::fegetenv(&mode.environment);
        return mode;
    }

    [[nodiscard]] static bool is_standard() { return false; }
    void apply() const { std::fesetenv(&environment); }
    static void apply_standard() { std::fesetenv(FE_DFL_ENV); }
};

#endif

/// The mode that a `standard_mode_scope` has replaced on this thread, or null.
inline thread_local const float_mode* replaced_mode = nullptr;

/// Puts this thread in the standard mode for as long as it lives. Use `in_standard_mode` instead,
/// since a compiler may move arithmetic across the start and the end of a scope.
class standard_mode_scope {
public:
    standard_mode_scope() {
        if (!callers_.is_standard()) [[unlikely]] {
            outer_ = std::exchange(replaced_mode, &callers_);
            float_mode::apply_standard();
        }
    }

    standard_mode_scope(const standard_mode_scope&) = delete;
    standard_mode_scope& operator=(const standard_mode_scope&) = delete;

    ~standard_mode_scope() {
        if (!callers_.is_standard()) [[unlikely]] {
            callers_.apply();
            replaced_mode = outer_;
        }
    }

private:
    float_mode callers_ = float_mode::current();
    const float_mode* outer_ = nullptr;
};

/// Goes back to the caller's mode for as long as it lives. The caller's lazy expressions are
/// evaluated in that mode. Threads are started in it too, since OpenMP's threads inherit a mode and
/// go on to run the caller's own code.
class callers_mode_scope {
public:
    callers_mode_scope() {
        if (replaced_ != nullptr) [[unlikely]] {
            replaced_->apply();
        }
    }

    callers_mode_scope(const callers_mode_scope&) = delete;
    callers_mode_scope& operator=(const callers_mode_scope&) = delete;

    ~callers_mode_scope() {
        if (replaced_ != nullptr) [[unlikely]] {
            float_mode::apply_standard();
        }
    }

private:
    const float_mode* replaced_ = replaced_mode;
};

/// Returns `work(arguments...)` from a call that the optimiser can neither merge into its caller
/// nor move past a change of mode.
template <class Work, class... Arguments>
[[gnu::noinline]] auto call_noinline(const Work& work, Arguments... arguments) {
    asm volatile("" ::: "memory");
    return work(arguments...);
}

/// Returns `work()`, computed with rounding to nearest, with subnormal numbers, and without traps.
template <class Work>
auto in_standard_mode(const Work& work) {
    const standard_mode_scope scope;
    return call_noinline(work);
}

}  // namespace assay::detail
