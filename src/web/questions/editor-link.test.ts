import { expect, test } from 'vitest';
import { editorLink } from './editor-link.ts';

test.each([
  ['/home/a b/x#1?', undefined, 'vscode://file/home/a%20b/x%231%3F'],
  ['C:\\Users\\me', 'cursor://file/', 'cursor://file/C:/Users/me'],
  ['/a&b', 'idea://open?file=', 'idea://open?file=/a%26b'],
])('%s opens through %s', (folder, start, link) => {
  expect(editorLink(folder, start)).toBe(link);
});
