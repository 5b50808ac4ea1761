// Words that carry grammar and little else. Negations are not among them, since they turn a review around.
#include <ranges>

#include "tamis/text/splitter.h"

namespace tamis {

std::vector<std::string> stop_words_of(Language language) {
  constexpr std::string_view kEnglish =
      "a an the this that these those each any some such i me my mine myself we us our ours ourselves you your yours "
      "yourself yourselves he him his himself she her hers herself it its itself they them their theirs themselves "
      "who whom whose which what when where why how here there am is are was were be been being have has had having "
      "do does did doing will would shall should can could may might must i'm i've i'd i'll we're we've you're you've "
      "he's she's it's they're they've that's there's and or if as so than then because while also of at by for with "
      "about to from in into on onto upon through during between among";
  constexpr std::string_view kChinese =
      "的 地 得 了 着 过 之 啊 呀 吧 呢 吗 嘛 哦 啦 我 你 您 他 她 它 我们 你们 他们 她们 它们 咱们 自己 这 那 这个 "
      "那个 "
      "这些 那些 这里 那里 这样 那样 其 此 个 一个 一些 是 在 和 与 及 以及 或 或者 而 并 并且 而且 因为 所以 因此 "
      "如果 "
      "就 也 都 又 把 被 对 对于 关于 从 向 于 为 为了 以 所 等";
  std::vector<std::string> words;
  for (const auto word : std::views::split(language == Language::english ? kEnglish : kChinese, ' '))
    words.emplace_back(word.begin(), word.end());
  return words;
}

}  // namespace tamis
