import { expect, test } from 'vitest';
import { proxyExemptions } from './environment.ts';

const LOOPBACK = 'localhost,127.0.0.1,::1';
const PROXY = 'http://proxy.test:3128';

test.for([
  [{ HTTP_PROXY: PROXY }, LOOPBACK, LOOPBACK],
  [{ all_proxy: PROXY, no_proxy: '.corp, localhost' }, `.corp,${LOOPBACK}`, `.corp,${LOOPBACK}`],
  [{ https_proxy: PROXY, NO_PROXY: 'a', no_proxy: 'b' }, `a,${LOOPBACK}`, `b,${LOOPBACK}`],
  [{ http_proxy: PROXY, NO_PROXY: '*' }, '*', '*'],
])('with %j, loopback is exempt in both variables', ([env, NO_PROXY, no_proxy]) => {
  expect(proxyExemptions(env)).toEqual({ NO_PROXY, no_proxy });
});

test('other hosts can be added, and without a proxy nothing is set', () => {
  expect(proxyExemptions({ HTTP_PROXY: PROXY }, ['box']).no_proxy).toBe(`${LOOPBACK},box`);
  expect(proxyExemptions({ HTTP_PROXY: '', NO_PROXY: 'a' })).toEqual({});
});
