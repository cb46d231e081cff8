#pragma once

#include <assay/backend/simd/target.hpp>

namespace assay::detail::inline ASSAY_TARGET {

template <class Signature>
class function_ref;

/// Refers to a callable object, which must outlive it. A function that takes one of these is
/// compiled once, where a template would be compiled again for each caller. It is in the namespace
/// of the instruction set so that the callable can be inlined into `call`.
template <class... Arguments>
class function_ref<void(Arguments...)> {
public:
    template <class Callable>
    function_ref(const Callable& callable) : callable_{&callable}, call_{call<Callable>} {}

    void operator()(Arguments... arguments) const { call_(callable_, arguments...); }

private:
    template <class Callable>
    [[gnu::noinline]] static void call(const void* callable, Arguments... arguments) {
        (*static_cast<const Callable*>(callable))(arguments...);
    }

    const void* callable_;
    void (*call_)(const void*, Arguments...);
};

}  // namespace assay::detail::inline ASSAY_TARGET
