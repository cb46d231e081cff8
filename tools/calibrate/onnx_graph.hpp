#pragma once

#include <map>
#include <set>
#include <string>

namespace program {

/// What ONNX Runtime's quantiser makes of the tensors in the main graph of a model.
struct onnx_graph {
    /// The inputs and outputs of all nodes.
    std::set<std::string> tensors;
    std::set<std::string> initializers;
    /// The outputs of Relu and Clip nodes. The quantiser drops such a node, and trusts the range of
    /// its output to do the clipping.
    std::set<std::string> clipped;
    /// For each tensor that only such a node reads, that node's output. The two must have one
    /// range.
    std::map<std::string, std::string> clipped_into;
    /// The outputs of the model that would otherwise be among those. The quantiser clips them if it
    /// is told to quantise that node, which the model does not show.
    std::set<std::string> contested;

    /// Follows `clipped_into` to its end.
    [[nodiscard]] const std::string& owner_of_range(const std::string& name) const;
};

/// Reads no weights. Errors name the file.
onnx_graph read_onnx_graph(const std::string& path);

}  // namespace program
