#pragma once

// Histograms as JSON files that keep every bit. A file that is already there stays as it is until
// the new one is whole.

#include <concepts>
#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <assay/io/histogram_json.hpp>

namespace assay {

/// A std::vector of histograms, as for channels; or a std::map of them by name, as a monitor has.
template <class C>
concept histogram_collection =
    (any_histogram<typename C::value_type> &&
     std::same_as<C, std::vector<typename C::value_type>>) ||
    (any_histogram<typename C::mapped_type> && std::same_as<typename C::key_type, std::string>);

namespace detail {

template <class C>
concept by_name = requires { typename C::mapped_type; };

/// Returns `use(histograms)`. Errors name the file.
template <class Use>
auto with_saved(const std::filesystem::path& path, std::string_view holds, const Use& use) {
    return work_on_file("read", path, [&] {
        std::ifstream file = open_to_read(path);
        try {
            const histogram_file contents = read_histograms(file, path);
            const auto shown = [](std::string_view form) {
                return form == "one" ? "one histogram"
                                     : joined("a ", printable(form), " of histograms");
            };
            if (contents.holds != holds) {
                fail("it holds ", shown(contents.holds), ", but ", shown(holds), " was asked for");
            }
            return use(contents.histograms);
        } catch (const error& cause) {
            fail(printable(path.string()), ": ", cause.what());
        }
    });
}

}  // namespace detail

template <any_histogram Histogram>
void save_histogram(const std::filesystem::path& path, const Histogram& h) {
    detail::work_on_file("write", path,
                         [&] { detail::write_histograms(path, {"one", {detail::to_saved(h)}}); });
}

/// `Histogram` is the type that was saved. Any other, damage, a newer version or passing one of
/// the limits in <assay/io/limits.hpp> is an error.
template <any_histogram Histogram>
[[nodiscard]] Histogram load_histogram(const std::filesystem::path& path) {
    return detail::with_saved(path, "one", [](const std::vector<detail::saved_histogram>& saved) {
        if (saved.size() != 1) {
            detail::fail("it promises one histogram, but has ", saved.size());
        }
        return detail::from_saved<Histogram>(saved.front());
    });
}

template <histogram_collection Collection>
void save_histograms(const std::filesystem::path& path, const Collection& histograms) {
    detail::work_on_file("write", path, [&] {
        detail::histogram_file contents{detail::by_name<Collection> ? "map" : "list"};
        for (const auto& item : histograms) {
            if constexpr (detail::by_name<Collection>) {
                contents.histograms.push_back(detail::to_saved(item.second, item.first));
            } else {
                contents.histograms.push_back(detail::to_saved(item));
            }
        }
        detail::write_histograms(path, contents);
    });
}

template <histogram_collection Collection>
[[nodiscard]] Collection load_histograms(const std::filesystem::path& path) {
    const auto collect = [](const std::vector<detail::saved_histogram>& saved) {
        Collection all;
        for (std::size_t i = 0; i < saved.size(); ++i) {
            detail::about_histogram(i, [&] {
                if constexpr (detail::by_name<Collection>) {
                    using H = typename Collection::mapped_type;
                    if (!all.emplace(saved[i].name, detail::from_saved<H>(saved[i])).second) {
                        detail::fail("an earlier one has its name");
                    }
                } else {
                    all.push_back(detail::from_saved<typename Collection::value_type>(saved[i]));
                }
            });
        }
        return all;
    };
    return detail::with_saved(path, detail::by_name<Collection> ? "map" : "list", collect);
}

}  // namespace assay
