import { expect, test } from 'vitest';
import { linkToDevServer } from './link.ts';

test.for([
  ['127.0.0.1', 'http://localhost:5173/app/'],
  ['localhost', 'http://try.localhost:5173/app/'],
])("the link never has the app's own host, %s", ([appHost, link]) => {
  expect(linkToDevServer('http://localhost:5173/app/', appHost)).toBe(link);
});
