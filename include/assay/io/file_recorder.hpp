#pragma once

#include <cstddef>
#include <exception>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <assay/core/backend.hpp>
#include <assay/core/hooks.hpp>
#include <assay/io/files.hpp>
#include <assay/io/kept_tensors.hpp>
#include <assay/io/output_file.hpp>
#include <assay/io/trace_lines.hpp>
#include <assay/monitor/filters.hpp>
#include <assay/monitor/trace_builder.hpp>

namespace assay {

struct file_recorder_options {
    /// The steps whose outputs are also written as .npy, in the folder `<path>.tensors`.
    step_names keep{};
};

/// A recorder that writes each step to a trace file at once and remembers none, so that a run of
/// any length fits in memory, and one that crashes leaves a readable trace. It overwrites `path`,
/// unless another `file_recorder` has that file open, which is an error.
class file_recorder {
public:
    explicit file_recorder(const std::filesystem::path& path, file_recorder_options options = {})
        : options_{std::move(options)},
          file_{detail::output_file::locked(path)},
          path_{detail::resolved(path)} {
        write(detail::header_line(true));
        builder_.take(detail::steps_wanted{options_.keep.listed()});
    }

    file_recorder(file_recorder&&) = default;
    file_recorder& operator=(file_recorder&&) = delete;

    /// Closes the file, unless an exception is cutting the run short.
    ~file_recorder() {
        try {
            if (std::uncaught_exceptions() <= exceptions_) {
                close();
            }
        } catch (...) {  // NOLINT(*-empty-catch): the file then reads as cut short
        }
    }

    template <backend Backend, class Output, class... Inputs>
    void after(const Backend& exec, const step& at, const Output& output, const Inputs&... inputs) {
        const auto& value = detail::evaluated_if_lazy(output);
        recorded_step step = detail::record_step(exec, {}, at, value, inputs...);
        if (options_.keep.contains(at.name)) {
            step.kept = detail::keep_tensors(
                exec, detail::tensor_folder(path_),
                detail::joined(entries_, "_", detail::file_name_part(at.name)), value);
        }
        add(std::move(step));
        builder_.count_step(at.name);
    }

    void note(std::string_view text) { add(detail::record_note(text, entries_)); }

    /// The names that `keep` or a filter around this recorder lists, and that no step has had so
    /// far.
    [[nodiscard]] std::vector<std::string> unmatched() const { return builder_.recorded.unmatched; }

    /// Ends the trace, and unlike the destructor reports a failure.
    void close() {
        if (file_.is_open()) {
            write(detail::last_line(builder_.recorded, entries_));
            file_.close();
        }
    }

private:
    friend void assay_notify(file_recorder& self, const auto& notice) {
        self.builder_.take(notice);
    }

    void add(recorded_step step) {
        write(detail::step_line(std::move(step), entries_, path_.parent_path()));
        ++entries_;
    }

    /// After a failure the file is closed, since a line that followed half a line would spoil it.
    void write(std::string_view line) {
        if (!file_.is_open()) {
            detail::fail("file_recorder: ", detail::printable(path_.string()), " is closed");
        }
        detail::output_file file = std::move(file_);
        file.write(line);
        file.flush();
        file_ = std::move(file);
    }

    file_recorder_options options_;
    detail::output_file file_;
    std::filesystem::path path_;
    /// Its trace holds no steps.
    detail::trace_builder builder_;
    std::size_t entries_ = 0;
    int exceptions_ = std::uncaught_exceptions();
};

template <>
inline constexpr bool detail::judges_values<file_recorder> = true;

}  // namespace assay
