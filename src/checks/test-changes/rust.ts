// Finds tests at the top level of a file, as rustfmt lays them out: attributes, a first line that ends with a brace,
// and all up to the next closing brace in the first column.

const ATTRIBUTES = /(?:#\[.*\r?\n)*/.source;
const BODY = /(?:.*\}(?=\r?$)|.*\{\r?\n[\s\S]*?^\})\r?\n?/.source;
const TEST_MODULE = String.raw`#\[cfg\((?:all\()?test\b.*\r?\n${ATTRIBUTES}(?:pub\S* )?mod \w+`;
const TEST_FUNCTION = String.raw`#\[(?:\w+::)?test\b.*\r?\n${ATTRIBUTES}(?:pub\S* )?(?:async )?fn \w+`;
const TEST = new RegExp(`^${ATTRIBUTES}(?:${TEST_MODULE}|${TEST_FUNCTION})${BODY}`, 'gm');

/** Gives the Rust source `target` with the test modules and test functions of `donor` in place of its own. */
export function withRustTestsFrom(target: string, donor: string): string {
  const own = target.match(TEST) ?? [];
  const wanted = donor.match(TEST) ?? [];
  if (own.join('') === wanted.join('')) return target;
  // The tests keep their places where they can, so that a check of the formatting still passes.
  const pending = [...wanted];
  const replaced = target.replace(TEST, () => pending.shift() ?? '');
  const text = [replaced.trimEnd(), ...pending.map((test) => test.trimEnd())].join('\n\n');
  return `${text}\n`;
}
