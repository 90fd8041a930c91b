// Counts and sorts words with the standard library, so that nearly every frame is inlined.
// usage: words SECONDS
#include <algorithm>
#include <chrono>
#include <map>
#include <random>
#include <regex>
#include <string>
#include <unordered_map>
#include <vector>

namespace
{
std::string invent_text(std::mt19937 &random)
{
	std::string text;
	while (text.size() < 8000)
		text += static_cast<char>('a' + random() % 26) + std::to_string(random() % 400) +
		        ", ";
	return text;
}

size_t index_text(const std::string &text)
{
	static const std::regex word("[a-z]\\d+");
	std::vector<std::string> words(std::sregex_token_iterator(text.begin(), text.end(), word),
	                               {});
	std::unordered_map<std::string, size_t> counts;
	std::multimap<size_t, std::string> by_count;
	std::sort(words.begin(), words.end(), [](const auto &a, const auto &b) { return b < a; });
	std::for_each(words.begin(), words.end(), [&](const auto &each) { counts[each]++; });
	for (const auto &entry : counts)
		by_count.emplace(entry.second, entry.first);
	return by_count.size();
}
} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a workload may die of an exception.
int main(int, char **arguments)
{
	using Clock = std::chrono::steady_clock;
	const auto end = Clock::now() + std::chrono::duration<double>(std::stod(arguments[1]));
	std::mt19937 random(7);
	while (Clock::now() < end && index_text(invent_text(random)) > 0) {
	}
	return 0;
}
