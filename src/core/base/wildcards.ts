/** `*` is any run of characters and `?` any one. Backtracks to the last star only, so no pattern makes it slow. */
export function matchesWildcards(pattern: string, text: string): boolean {
  let [p, t, star, retry] = [0, 0, -1, 0];
  while (t < text.length) {
    if (pattern[p] === '*') [star, retry] = [p++, t];
    else if (pattern[p] === '?' || pattern[p] === text[t]) [p, t] = [p + 1, t + 1];
    else if (star >= 0) [p, t] = [star + 1, ++retry];
    else return false;
  }
  return /^\**$/.test(pattern.slice(p));
}
