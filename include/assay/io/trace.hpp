#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>

#include <assay/io/files.hpp>
#include <assay/io/trace_lines.hpp>
#include <assay/monitor/trace.hpp>

namespace assay {
namespace detail {

class trace_reader {
public:
    explicit trace_reader(const std::filesystem::path& path) : file_{open_to_read(path)} {
        std::error_code none_for_a_pipe;
        folder_ = std::filesystem::canonical(path, none_for_a_pipe).parent_path();
    }

    [[nodiscard]] std::size_t line_number() const { return number_; }

    trace read() {
        const bool streamed = read_header();
        trace result{.complete = false};
        while (next_line()) {
            const json line = json::parse(text_, nullptr, false);
            if (line.is_discarded() && streamed && file_.eof()) {
                break;  // the crash came in the middle of this line
            }
            if (line.is_discarded()) {
                fail("it is not valid JSON");
            }
            if (field{line}.has("end")) {
                result.complete = check_last_line(field{line}, result.size());
                if (next_line()) {
                    fail("it follows the end of the trace");
                }
                return result;
            }
            result.steps.push_back(step_from(field{line}, result.size(), folder_));
        }
        if (!streamed) {
            fail("the file ends early, after ", counted(result.size(), "step"));
        }
        return result;
    }

private:
    /// Reads only so far, in case this is a huge file of another kind.
    bool read_header() {
        for (char c = 0; text_.size() < 4096 && file_.get(c) && c != '\n';) {
            text_ += c;
        }
        if (text_.empty() && file_.eof()) {
            fail("the file is empty");
        }
        return check_header(field{json::parse(text_, nullptr, false)});
    }

    /// Passes over blank lines.
    bool next_line() {
        while (++number_, std::getline(file_, text_)) {
            if (text_.find_first_not_of(" \t\r") != std::string::npos) {
                return true;
            }
        }
        if (file_.bad()) {
            fail("reading failed");
        }
        return false;
    }

    std::ifstream file_;
    std::filesystem::path folder_;
    std::string text_;
    std::size_t number_ = 1;
};

}  // namespace detail

/// Writes JSON Lines. A file that is already there stays as it is until the new one is whole.
inline void save_trace(const std::filesystem::path& path, const trace& recorded) {
    const std::filesystem::path folder = detail::resolved(path).parent_path();
    detail::replace_file(path, [&](detail::output_file& file) {
        file.write(detail::header_line(false));
        for (std::size_t entry = 0; entry < recorded.size(); ++entry) {
            file.write(detail::step_line(recorded.steps[entry], entry, folder));
        }
        file.write(detail::last_line(recorded.size(), recorded.complete));
    });
}

/// Damage, or a newer version, is an error that gives the line.
[[nodiscard]] inline trace load_trace(const std::filesystem::path& path) {
    detail::trace_reader reader{path};
    try {
        return reader.read();
    } catch (const error& cause) {
        detail::fail(detail::printable(path.string()), ", line ", reader.line_number(), ": ",
                     cause.what());
    }
}

}  // namespace assay
