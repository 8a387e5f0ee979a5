// Lists of edges under any labels: SNAP, NetworkX, KONECT, CSV.
#include "host/io/formats/edge_columns.hpp"
#include "host/io/formats/formats.hpp"

namespace cavity {
namespace {

/// What is added to the numbers of a bipartite graph's second side.
constexpr std::int64_t second_side = std::int64_t{1} << 40;

/// `007` is a name, and not the vertex 7.
[[gnu::always_inline]] inline std::optional<std::int64_t> to_vertex(std::string_view label) {
  if (label.size() > 1 && label[0] == '0' && is_digit(label[1])) return std::nullopt;
  return to_integer(label);
}

/// Whether an integer is printed so, unlike `05` and `5.0`.
bool is_plain(std::string_view x) { return std::to_string(to_integer(x).value_or(0)) == x; }

/// What is left of a label for a quick eye: one way to write a number, and no letter case, blanks,
/// last period or accented Latin letters, which Unicode writes in two ways.
std::string as_seen(std::string_view label) {
  if (const std::optional<std::int64_t> number = to_integer(label)) return std::to_string(*number);
  std::string seen;
  for (std::size_t i = 0; i < label.size() - (label.ends_with('.') ? 1 : 0); ++i) {
    const auto byte = static_cast<unsigned char>(label[i]);
    const bool accent = byte == 0xCC && !seen.empty();
    const bool space = label.substr(i, 2) == "\xE2\x80" || label.substr(i, 3) == "\uFEFF";
    if (accent) seen.pop_back();
    const int skipped = space ? 2 : static_cast<int>(accent || (byte >= 0xC2 && byte <= 0xC5));
    if (skipped == 0 && !is_blank(label[i])) seen += label[i];
    i += skipped;
  }
  return lower_case(seen);
}

class EdgeReader {
 public:
  EdgeReader(Scanner& scanner, const ReadOptions& options, bool called_coo)
      : scanner_(scanner), options_(options), has_fields_(called_coo) {}

  Instance read() {
    read_top_comments();
    if (!own_) columns_.find_header(table_, options_.columns);
    const std::span<const Line> rows = table_.rows;
    if (!rows.empty()) columns_.choose(rows, options_.columns);
    const auto named = std::ranges::count_if(rows, [&](const Line& row) {
      const auto is_name = [&](auto i) { return i < row.cells.size() && !to_vertex(row.cells[i]); };
      return std::ranges::any_of(columns_.ends, is_name);
    });
    // A lone row of names among numbers is more likely a mistake, or a footer.
    numbered_ = named == 0 || (named == 1 && rows.size() > 3 && !trusted_);
    maybe_gset_ = !trusted_ && numbered_ && table_.separator == ' ' && columns_.header.empty();
    if (maybe_gset_ && rows.size() > 1 && rows[0].cells.size() == 2 && rows[1].cells.size() == 3 &&
        to_integer(rows[0].cells[0]) >= to_integer(rows[1].cells[0]))
      return read_gset(scanner_, rows[0].number);
    // A quoted name, however far down, makes names of all the labels.
    const bool seemed_numbered = numbered_;
    read_lines();
    if (seemed_numbered && !numbered_) read_lines();
    if (ends_.empty() && isolated_.empty()) scanner_.fail("there is no edge in the file");
    if (!trusted_ && ends_.size() > 2) refuse_other_readings(rows);
    note_doubts();
    return to_instance();
  }

 private:
  /// A comment above the first row may name the columns, or say what kind of list this is.
  void read_top_comments() {
    const std::size_t width = table_.rows.empty() ? 0 : table_.rows.back().cells.size();
    const auto names = [&](std::string_view word) {
      const bool numbered = stem_of(word).size() == word.size() && is_digit(word.back());
      return names_vertex(word) || numbered || std::ranges::count(options_.columns, word) > 0;
    };
    while (table_.next_line() && table_.at_comment() && !own_) {
      Cells words = split(scanner_.rest(), "#%,;|= \t");
      std::erase_if(words, [](auto word) { return word.empty() || word.ends_with(':'); });
      const auto has = [&](const char* word) { return std::ranges::count(words, word) > 0; };
      if (words.size() == width && (std::ranges::count_if(words, names) > 1 || has("time")))
        columns_.header = words;
      has_fields_ = has_fields_ || has("vartype");
      if (has("vartype") && has("BINARY") && !trusted_) scanner_.fail("save this QUBO as SPIN");
      // KONECT's first line has the kind of network, and that of its weights.
      if (words.size() != 2 || !(has("bip") || has("sym") || has("asym"))) continue;
      if (has("dynamic")) scanner_.fail("this network loses edges in time; save one moment of it");
      bipartite_ = has("bip");
      columns_.header = {"source", "target", "weight", "time"};
      columns_.header.resize(std::clamp<std::size_t>(width, 2, 4));
    }
  }

  void read_lines() {
    [](auto&... lists) { (lists.clear(), ...); }(ends_, isolated_, weights_, ids_, names_);
    ends_.reserve(scanner_.text().size() / 2);
    const std::size_t first = table_.rows.empty() ? SIZE_MAX : table_.rows[0].number;
    std::optional<std::int64_t> announced;
    for (scanner_.rewind(); table_.next_line();) {
      const std::string_view line = scanner_.rest();
      if (!table_.at_comment()) {
        if (scanner_.line >= first && !table_.split().empty()) add_edge(table_.cells);
      } else if (line.starts_with(count_comment)) {
        const std::string_view count = split(line.substr(count_comment.size()), ",;\t").front();
        announced = scanner_.integer(count, "the number of edges", 0, max_vertices);
      } else if (line.starts_with(isolated_comment)) {
        for (auto label : table_.split(line.substr(isolated_comment.size())))
          isolated_.push_back(id_of(label));
      } else if (!own_ && scanner_.line + (columns_.header.empty() ? 0 : 1) >= first) {
        check_comment(trimmed(line));
      }
    }
    if (announced) scanner_.check_count(ends_.size() / 2, *announced, "edges");
  }

  void check_comment(std::string_view line) {
    if (line == "#" && !trusted_ && !ends_.empty() && names_.size() == ends_.size())
      scanner_.fail("this looks like TGF, whose vertices stand above a '#'; keep only its edges");
    // Programs quote neither a label such as #tag nor a spreadsheet's #N/A.
    if (line.size() < 2 || is_blank(line[1])) return;
    const Cells& cells = table_.split(line.substr(1));
    if (cells.size() == columns_.examples.size() && !names_vertex(cells[0]) &&
        !(numbered_ && to_real(cells[0])) && (table_.separator != ' ' || ids_.contains(cells[1])))
      scanner_.fail("this could be a comment or an edge. Quote it, or put a blank after the sign");
  }

  std::int64_t id_of(std::string_view label) {
    if (label.empty()) scanner_.fail("a vertex has no label");
    if (numbered_ && table_.has_quotes && scanner_.rest().find('"') != std::string_view::npos)
      numbered_ = is_plain(label);
    if (numbered_) {
      if (const std::optional<std::int64_t> number = to_vertex(label)) return *number;
      scanner_.fail("'{:.40}' is a name in a list of numbers; quote it if it is a vertex", label);
    }
    const auto [entry, added] = ids_.try_emplace(label, std::ssize(names_));
    if (added) names_.emplace_back(label);
    return entry->second;
  }

  /// An edge of NetworkX without a weight has the weight 1.
  double weight_in_dictionary(std::string_view cell) {
    if (cell.find('}') == std::string_view::npos) scanner_.fail("the line ends before its '}}'");
    std::optional<double> weight;
    std::string_view stray;
    for (const std::string_view entry : split(cell, "{,}")) {
      Cells parts = split(entry, ":(')");  // as in 'weight': np.float64(0.5)
      std::erase(parts, "");
      if (parts.size() < 2 || weight) continue;
      if (key_.empty() && names_weight(parts[0])) key_ = parts[0];
      if (parts[0] == key_) {
        weight = scanner_.real(parts.back(), "a weight");
      } else if (key_.empty() && to_real(parts.back()) && !names_no_weight(parts[0])) {
        stray = parts[0];
      }
    }
    if (!weight && !stray.empty()) columns_.refuse(fmt::format("is '{:.40}' the weight?", stray));
    return weight.value_or(1);
  }

  void add_edge(const Cells& cells) {
    const auto [u, v] = columns_.ends;
    if (cells.size() > columns_.examples.size() && options_.columns.empty())
      columns_.refuse("this row has more cells than the first. (METIS's lists are not read.)");
    if (!numbered_ && cells == columns_.header && scanner_.rest()[0] != '"')
      scanner_.fail("the header comes again");
    if (cells.size() <= std::max(u, v)) {
      const bool empty_target = cells.size() == v && u < v && table_.separator != ' ' &&
                                scanner_.rest().find(table_.separator) != std::string_view::npos;
      if (!empty_target) scanner_.fail("an edge needs two vertices");
      isolated_.push_back(id_of(cells[u]));
      return;
    }
    const std::string_view cell = columns_.weight < cells.size() ? cells[columns_.weight] : "";
    if (!ends_.empty() && cell.empty() != weights_.empty())
      scanner_.fail("this edge has {} weight, unlike the first", cell.empty() ? "no" : "a");
    for (const std::size_t end : columns_.ends) ends_.push_back(id_of(cells[end]));
    if (cell.empty()) return;
    if (cell[0] == '{' && !std::exchange(dictionaries_, true) && key_.empty())
      key_ = scanner_.text().find("'weight'") == std::string_view::npos ? "" : "weight";
    for (const char letter : cell) marks_ |= (letter == ',' ? 1 : 0) | (letter == '.' ? 2 : 0);
    if (marks_ == 3 && !dictionaries_) scanner_.fail("the weights have both commas and points");
    const auto weight = cell[0] == '{' ? weight_in_dictionary(cell) : to_real(cell);
    if (!weight) columns_.refuse(fmt::format("a weight cannot be '{:.40}'; is it a date?", cell));
    if (has_fields_ && !trusted_ && *weight != 0 && cells[u] == cells[v])
      columns_.refuse("dimod's fields on the diagonal would be dropped; give them with `fields`");
    weights_.push_back(*weight);
  }

  void refuse_other_readings(std::span<const Line> rows) {
    scanner_.line = rows[0].number;
    const auto at = [&](int row, int i) { return to_real(rows[row].cells[columns_.ends[0] + i]); };
    const auto mirrors = [&](int i, int j) { return at(i, j) == at(j, i); };
    if (rows.size() == 3 && weights_.size() == 3 && columns_.weight == columns_.ends[0] + 2 &&
        numbered_ && std::ranges::none_of(columns_.header, names_vertex) &&
        (std::ranges::max(ends_) < 2 || (mirrors(0, 1) && mirrors(0, 2) && mirrors(1, 2))))
      columns_.refuse("this looks like an adjacency matrix, which must be saved as Matrix Market");
    if (!columns_.header.empty() || !weights_.empty()) return;
    const auto [low, high] = std::ranges::minmax(std::span(ends_).subspan(2));
    const auto is_new = [&](std::string_view cell) { return !resembles(cell, rows.subspan(1)); };
    const auto is_word = [](auto x) { return names_vertex(x) && x.size() > 1 && stem_of(x) == x; };
    const auto both = [&](auto test) { return std::ranges::all_of(rows[0].cells, test); };
    if (!numbered_ && ((low > 1 && both(is_new)) || both(is_word)))
      columns_.refuse("this could be a header, if you give its names, or an edge, if you give 1,2");
    if (maybe_gset_ && ends_[1] == std::ssize(ends_) / 2 - 1 && high <= ends_[0])
      scanner_.fail("this could be an edge, or two counts. Give `file-format` edges or gset");
  }

  void note_doubts() {
    const bool headless = !own_ && columns_.header.empty() && !ends_.empty();
    if (headless && (!numbered_ || table_.rows[0].cells == Cells{"0", "1", "2"}))
      scanner_.note("line {} is an edge, and no header", table_.rows[0].number);
    if (dictionaries_ && key_.empty()) weights_.clear();
    if (!key_.empty()) scanner_.note("weights from the key '{}', or else 1", key_);
    if (dictionaries_) scanner_.note("no other key of the dictionaries is used");
    if (marks_ == 1 && !dictionaries_) scanner_.note("a comma in a weight is a decimal mark");
    std::unordered_map<std::string, std::string_view> seen;
    for (const std::string& name : names_) {
      const std::string look = as_seen(name);
      if (look == name) continue;
      const auto other = ids_.contains(look) ? look : seen.try_emplace(look, name).first->second;
      if (other == name) continue;
      scanner_.note("labels such as {:?} and {:?} look alike, but are two vertices", other, name);
      break;
    }
  }

  /// Numbers keep their order, and names that of their first use.
  Instance to_instance() {
    Graph graph{0, std::vector<Edge>(ends_.size() / 2), std::move(weights_)};
    for (std::size_t i = 0; bipartite_ && i < ends_.size(); ++i) {
      if (!numbered_ || ends_[i] < 0 || ends_[i] >= second_side)
        scanner_.fail("a side's vertices must be numbered from 1");
      ends_[i] += i % 2 == 0 ? 0 : second_side;
    }
    ends_.insert(ends_.end(), isolated_.begin(), isolated_.end());
    Labels labels{.numbers = distinct(ends_)};
    std::vector<std::int64_t>& numbers = labels.numbers;
    for (const std::filesystem::path& file : options_.vertex_files) {
      const std::vector<std::int64_t> listed = numbered_ ? read_vertex_numbers(file) : numbers;
      if (listed == numbers || !std::ranges::includes(listed, numbers)) continue;
      scanner_.note("{} adds vertices without an edge", file.string());
      numbers = listed;
    }
    graph.vertices = numbers.size();
    check_size(std::ssize(numbers), std::ssize(ends_), scanner_.place());
    if (numbers.back() == numbers[0] + (std::ssize(numbers) - 1)) labels = {.first = numbers[0]};
    const LabelIndex index(labels, graph.vertices);
    for (std::size_t e = 0; e < graph.edges.size(); ++e)
      graph.edges[e] = {index[ends_[2 * e]], index[ends_[2 * e + 1]]};
    if (bipartite_) scanner_.note("bipartite, with the sides r1, r2, ... and c1, c2, ...");
    for (const std::int64_t id : std::span(numbers).first(bipartite_ ? numbers.size() : 0))
      names_.push_back(fmt::format("{}{}", id < second_side ? 'r' : 'c', id % second_side));
    if (!names_.empty()) labels = {.names = std::move(names_)};
    return {std::move(graph), std::move(labels)};
  }

  Scanner& scanner_;
  const ReadOptions& options_;
  bool has_fields_;
  Table table_{scanner_, Table::Of::labels};
  EdgeColumns columns_{scanner_};
  bool own_ = scanner_.text().starts_with(count_comment);
  /// The file, or the user, has said that this is a list of edges.
  bool trusted_ = own_ || options_.format == FileFormat::edges || !options_.columns.empty();
  bool bipartite_ = false;
  bool numbered_ = true;
  bool maybe_gset_ = false;
  bool dictionaries_ = false;
  int marks_ = 0;  ///< among the weights: 1 for a comma, and 2 for a point
  std::string_view& key_ = columns_.key;
  std::vector<std::int64_t> ends_;
  std::vector<std::int64_t> isolated_;
  std::vector<double> weights_;
  std::unordered_map<std::string_view, std::int64_t> ids_;
  std::vector<std::string> names_;
};

/// Quotes tell the reader that these are names, although some look like numbers or a header.
bool needs_quotes(const Labels& labels) {
  const auto misleads = [](const auto& name) { return to_integer(name) || name == "target"; };
  return std::ranges::any_of(labels.names, misleads) &&
         !std::ranges::all_of(labels.names, is_plain);
}

/// Isolated vertices come last, each between `before` and `after`.
void write_rows(Output& out, const Graph& graph, const Labels& labels, char between,
                std::string_view before, std::string_view after) {
  const bool named = !labels.names.empty();
  const bool quote = needs_quotes(labels);
  const auto cell = [&](std::uint32_t v) { return named ? csv_text(labels[v], quote) : labels[v]; };
  std::vector<bool> used(graph.vertices);
  for (std::size_t e = 0; const auto& [u, v] : graph.edges) {
    out.print("{}{}{}", cell(u), between, cell(v));
    graph.weights.empty() ? out.print("\n") : out.print("{}{}\n", between, graph.weights[e++]);
    used[u] = used[v] = true;
  }
  for (std::uint32_t v = 0; v < graph.vertices; ++v) {
    if (!used[v])
      out.print("{}{}{}\n", before, csv_text(labels[v], quote || (named && after.empty())), after);
  }
}

}  // namespace

Instance read_edge_list(Scanner& scanner, const ReadOptions& options, bool called_coo) {
  return EdgeReader(scanner, options, called_coo).read();
}

void write_edge_list(Output& out, const Graph& graph, const Labels& labels) {
  out.print("{}{}\n", count_comment, graph.edges.size());
  write_rows(out, graph, labels, '\t', isolated_comment, "");
}

void write_csv(Output& out, const Graph& graph, const Labels& labels) {
  out.print("source,target{}\n", graph.weights.empty() ? "" : ",weight");
  write_rows(out, graph, labels, ',', "", graph.weights.empty() ? "," : ",,");
}

}  // namespace cavity
