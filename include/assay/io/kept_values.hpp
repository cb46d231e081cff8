#pragma once

// Finds and reads back the tensors that a `file_recorder` kept.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <system_error>
#include <type_traits>

#include <assay/io/tensors/npy.hpp>
#include <assay/monitor/trace.hpp>
#include <assay/rules/summary/digest.hpp>

namespace assay::detail {

/// Equals `assay::digest` of contiguous numbers, and is much quicker to compile.
template <class = void>
[[gnu::noinline]] std::uint64_t contiguous_digest(const untyped<>& x) {
    return with_number_type(x.type, [&]<class T>(std::type_identity<T>) {
        const auto* const values = static_cast<const T*>(static_cast<const void*>(x.layout.data()));
        digest_sum sum;
        for (std::size_t i = 0; i < x.size(); ++i) {
            sum.add(values[i], i);
        }
        return sum.total();
    });
}

/// Maps a kept tensor's file. Throws unless it has the type, shape and digest that the trace gives.
template <class = void>
[[gnu::cold]] any_view open_kept(const kept_tensor& kept) {
    const shared_bytes file = map_file(kept.file);
    std::string cause = "it is damaged, or from another run";
    try {
        any_view x = decoded(parse_npy(file));
        if (const untyped<> numbers = numbers_of(x);
            x.type() == kept.record.type && x.shape() == extents{kept.record.shape} &&
            numbers.layout.is_contiguous() && contiguous_digest(numbers) == kept.record.digest) {
            return x;
        }
    } catch (const error& problem) {
        cause = problem.what();
    }
    fail(printable(kept.file), " does not hold the tensor that the trace recorded: ", cause);
}

/// Whether the tensor's file can be read, and has the digest that the trace gives.
[[gnu::cold]] inline bool is_intact(const kept_tensor& kept) try {
    static_cast<void>(open_kept(kept));
    return true;
} catch (const error&) {
    return false;
}

/// The folder in which a `file_recorder` of this trace file keeps tensors.
inline std::filesystem::path tensor_folder(const std::filesystem::path& trace_file) {
    return trace_file.string() + ".tensors";
}

/// Corrects `kept.file` if the trace and its folder of tensors were renamed after the run. It looks
/// for the file in the folder that belongs to the trace's present name. A later run may have made
/// the old folder anew, so if both folders have the file, the digest decides.
[[gnu::cold]] inline void follow_renaming(kept_tensor& kept,
                                          const std::filesystem::path& trace_file) {
    const std::filesystem::path listed{kept.file};
    const std::filesystem::path renamed = tensor_folder(trace_file) / listed.filename();
    std::error_code ignored;
    if (renamed != listed && std::filesystem::is_regular_file(renamed, ignored) &&
        (!std::filesystem::exists(listed, ignored) || is_intact({renamed.string(), kept.record}))) {
        kept.file = renamed.string();
    }
}

}  // namespace assay::detail
