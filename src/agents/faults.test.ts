import { expect, test } from 'vitest';
import { PRESETS } from '../config/presets.ts';
import { endingOf } from './acp/ending.ts';
import { faultInText, faultOf } from './faults.ts';

const OPENCODE = { service: 'session', errorName: 'APIError' };

test.for([
  ['claude', -32603, 'Internal error: API Error: Request rejected (429)', { errorKind: 'rate_limit' }, 'unavailable'],
  ['claude', -32603, 'Internal error: API Error: 500 Oops.', { errorKind: 'server_error' }, 'unavailable'],
  ['claude', -32603, 'Internal error: API Error: 400 Bad thing', { errorKind: 'unknown' }, 'error'],
  ['codex', -32000, 'Authentication required', undefined, 'signed_out'],
  ['gemini', -32000, 'Gemini API key is missing or not configured.', undefined, 'signed_out'],
  ['gemini', 429, 'Slow down', undefined, 'unavailable'],
  ['gemini', 503, 'Oops', undefined, 'unavailable'],
  ['gemini', 401, 'Nope', undefined, 'signed_out'],
  ['opencode', -32603, 'Internal error: Slow down', OPENCODE, 'unavailable'],
  ['opencode', -32603, 'Internal error: invalid x-api-key', OPENCODE, 'signed_out'],
  ['opencode', -32603, 'Internal error: Slow down', { service: 'session' }, 'error'],
  ['cursor', -32000, 'Prompt is too long', undefined, 'error'],
  ['cursor', -32000, 'Rate limit exceeded', undefined, 'unavailable'],
])('%s: error %i "%s"', ([id, code, message, data, reason]) => {
  const fault = faultOf(Object.assign(new Error(message), { code, data }), PRESETS[id]);
  expect(fault).toEqual({ reason, detail: expect.stringContaining(message) });
});

test.for([
  ['HTTP/1.1 502', 'unavailable'],
  ['connect ECONNREFUSED', 'unavailable'],
  ['Please run /login', 'signed_out'],
  ['SyntaxError at line 500', 'error'],
  ['Read 401 files', 'error'],
])('the text "%s" is `%s`', ([text, reason]) => {
  expect(faultInText(text).reason).toBe(reason);
});

test.for([
  [
    'codex',
    { failureReported: true, lastChunk: 'exceeded retry limit, last status: 429 Too Many Requests' },
    'unavailable',
  ],
  ['codex', { failureReported: true, lastChunk: 'We’re currently experiencing high demand' }, 'unavailable'],
  ['codex', { failureReported: true, lastChunk: '' }, 'error'],
  ['codex', { lastChunk: 'Error: 429 is now handled.' }, 'finished'],
  ['copilot', { lastChunk: 'Error: Failed to get response from the AI model. Last error: 500 Oops' }, 'unavailable'],
  ['copilot', { lastChunk: 'I fixed the rate limit. Error: 429 is gone.' }, 'finished'],
  ['copilot', { cancelled: true, lastChunk: 'Error: aborted' }, 'cancelled'],
])('%s ends its turn having shown %j', ([id, seen, reason]) => {
  expect(endingOf({ stopReason: 'end_turn' }, seen, PRESETS[id]).reason).toBe(reason);
});

test('a refusal is an error, and a `cancelled` that we did not ask for is only the end of a turn', () => {
  const reasons = ['refusal', 'cancelled'].map((stopReason) => endingOf({ stopReason }, {}, PRESETS.codex).reason);
  expect(reasons).toEqual(['error', 'finished']);
});
