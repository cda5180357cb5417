/**
 * A test module at the top level of a file, as rustfmt lays it out: its attributes, `mod NAME {`, and all up to the
 * next closing brace in the first column.
 */
const TEST_MODULE = /^#\[cfg\((?:all\()?test\b.*\r?\n(?:#\[.*\r?\n)*(?:pub\S* )?mod \w+ \{\r?\n[\s\S]*?^\}\r?\n?/gm;

/** Gives the Rust source `target` with the test modules of `donor` in place of its own. */
export function withRustTestsFrom(target: string, donor: string): string {
  const own = target.match(TEST_MODULE) ?? [];
  const wanted = donor.match(TEST_MODULE) ?? [];
  if (own.join('') === wanted.join('')) return target;
  // The modules keep their places where they can, so that a check of the formatting still passes.
  const pending = [...wanted];
  const replaced = target.replace(TEST_MODULE, () => pending.shift() ?? '');
  const text = [replaced.trimEnd(), ...pending.map((module) => module.trimEnd())].join('\n\n');
  return `${text}\n`;
}
