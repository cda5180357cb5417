/**
 * Matches text against a pattern in which `*` is any run of characters and `?` is any one. It backtracks only to the
 * last star, so no pattern takes exponential time.
 */
export function matchesWildcards(pattern: string, text: string): boolean {
  let inPattern = 0;
  let inText = 0;
  let lastStar = -1;
  let endOfStarMatch = 0;
  while (inText < text.length) {
    if (pattern[inPattern] === '*') {
      lastStar = inPattern++;
      endOfStarMatch = inText;
    } else if (pattern[inPattern] === '?' || pattern[inPattern] === text[inText]) {
      inPattern++;
      inText++;
    } else if (lastStar >= 0) {
      inPattern = lastStar + 1;
      inText = ++endOfStarMatch;
    } else {
      return false;
    }
  }
  return /^\**$/.test(pattern.slice(inPattern));
}
