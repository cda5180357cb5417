import { expect, test } from 'vitest';
import { readPatch } from './patch.ts';

test('names with spaces and quotes, renames, and lines that look like headers', () => {
  const patch = [
    'diff --git a/a b/c.sql b/a b/c.sql\n--- a/a b/c.sql\n+++ b/a b/c.sql\n@@ -3,2 +3,2 @@\n keep\n--- old\n+++ new\n\\ No newline at end of file',
    'diff --git "a/q\\"x" "b/q\\"x"\nnew file mode 100644\nBinary files differ',
    'diff --git a/old b/much-newer\nrename from old\nrename to much-newer\n',
  ];
  expect(readPatch(patch.join('\n'))).toMatchObject([
    { path: 'a b/c.sql', added: 1, removed: 1 },
    { kind: 'hunk' },
    { text: 'keep', before: 3, after: 3 },
    { kind: '-', text: '-- old', before: 4 },
    { kind: '+', text: '++ new', after: 4 },
    { path: 'q"x', note: 'binary' },
    { path: 'much-newer', note: 'renamed' },
  ]);
});
