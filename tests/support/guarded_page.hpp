#pragma once

#include <cstddef>
#include <span>

#include <doctest/doctest.h>
#include <sys/mman.h>
#include <unistd.h>

namespace support {

/// One usable page between two that fault.
class guarded_page {
public:
    guarded_page() { REQUIRE(mprotect(memory_ + size_, size_, PROT_READ | PROT_WRITE) == 0); }
    guarded_page(const guarded_page&) = delete;
    guarded_page& operator=(const guarded_page&) = delete;
    ~guarded_page() { munmap(memory_, 3 * size_); }

    template <class T>
    [[nodiscard]] std::span<T> values() const {
        return {static_cast<T*>(static_cast<void*>(memory_ + size_)), size_ / sizeof(T)};
    }

private:
    std::size_t size_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    char* memory_ =
        static_cast<char*>(mmap(nullptr, 3 * size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
};

}  // namespace support
