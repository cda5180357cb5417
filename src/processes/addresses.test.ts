import { expect, test } from 'vitest';
import { loopbackUrlsIn } from './addresses.ts';

test.each([
  ['  ➜  Local:   http://localhost:5173/app/\n', ['http://localhost:5173/app/']],
  ['Serving HTTP on 0.0.0.0 port 8000 (http://0.0.0.0:8000/) ...\n', ['http://localhost:8000/']],
  ['Listening on https://[::1]:3000.\r\n', ['https://localhost:3000/']],
  ['http://localhost:51', []],
  ['http://localhost:80@example.com/ http://localhost.example.com:80/ http://localhost:99999/\n', []],
])('%j', (output, urls) => {
  expect(loopbackUrlsIn(output)).toEqual(urls);
});
