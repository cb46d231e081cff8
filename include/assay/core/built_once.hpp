#pragma once

#include <atomic>
#include <memory>
#include <utility>

namespace assay::detail {

/// A value that is built when it is first needed. Several threads may call its const members at
/// once. If they race to build the value, one result is kept and the others are dropped.
template <class T>
class built_once {
public:
    built_once() = default;
    explicit built_once(T value) : value_{new T{std::move(value)}} {}

    built_once(const built_once& other) {
        if (const T* const theirs = other.get_if_built()) {
            value_.store(new T{*theirs}, std::memory_order_relaxed);
        }
    }

    built_once(built_once&& other) noexcept : value_{other.release()} {}

    /// Use `assign`, which is told how to build the other's value.
    built_once& operator=(const built_once&) = delete;

    built_once& operator=(built_once&& other) noexcept {
        T* const theirs = other.release();
        delete release();
        value_.store(theirs, std::memory_order_relaxed);
        return *this;
    }

    /// Copies `other`, whose value `get_theirs()` builds and returns. If this has a value already,
    /// it is assigned in place, so that pointers into its memory last as they would for a plain
    /// member.
    template <class Get>
    void assign(const built_once& other, const Get& get_theirs) {
        if (T* const own = value_.load(std::memory_order_relaxed)) {
            *own = get_theirs();
        } else {
            *this = built_once{other};
        }
    }

    ~built_once() { delete release(); }

    /// Returns the value, or null if it has not been built.
    [[nodiscard]] const T* get_if_built() const { return value_.load(std::memory_order_acquire); }

    /// Returns the value. If there is none yet, it is the result of `build()`.
    template <class Build>
    const T& get(const Build& build) const {
        T* known = value_.load(std::memory_order_acquire);
        if (known == nullptr) [[unlikely]] {
            auto own = std::make_unique<T>(build());
            if (value_.compare_exchange_strong(known, own.get())) {
                known = own.release();
            }
        }
        return *known;
    }

private:
    /// Gives up the value. Only members that are not const call this, so no other thread is here.
    T* release() {
        T* const value = value_.load(std::memory_order_relaxed);
        value_.store(nullptr, std::memory_order_relaxed);
        return value;
    }

    mutable std::atomic<T*> value_{nullptr};
};

}  // namespace assay::detail
