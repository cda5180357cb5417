import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MaskStream, mask, Secrets, secretValues } from './secrets.ts';

// Made-up secrets, put together here so that no scanner takes this file for a leak.
const RANDOM = 'a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8';
const pem = (edge: string) => `-----${edge} RSA PRIVATE KEY-----`;

/** The secret is between « and ». */
const SECRETS = [
  ...['ghp_', 'github_pat_', 'glpat-', 'sk-', 'sk-ant-api03-', 'sk_live_', 'xoxb-1-', 'npm_', 'hf_', 'AIza'].map(
    (prefix) => `Use «${prefix}${RANDOM}».`,
  ),
  `id «AKIA${'Q7'.repeat(8)}», then`,
  `(«eyJ${RANDOM}.eyJ${RANDOM}.${RANDOM}»)`,
  `\x1b[32m«ghp_${RANDOM}»\x1b[0m`,
  `https://api.telegram.org/bot123456789:«AA${RANDOM}»/getMe`,
  `https://hooks.slack.com/services/«T0/B0/${RANDOM}»`,
  `${pem('BEGIN')}\n«${RANDOM}\n${RANDOM}\nab==»\n${pem('END')}\nafter`,
  `${pem('BEGIN')}\n«Proc-Type: 4,ENCRYPTED\n\n${RANDOM}»\n${pem('END')}`,
  `${pem('BEGIN')}\n«${RANDOM}\n${RANDOM}»\nIt was cut off here.`,
  'curl -H "Authorization: Bearer «abcdef»" localhost',
  'authorization: Basic «dXNlcjpwYXNz»',
  `send Bearer «${RANDOM}».`,
  'API_KEY=«abc» npm start',
  'export DB_PASSWORD=«p&ss;w(rd!»\nnext',
  'STRIPE_KEY="«two words»"',
  "const apiKey = '«abc123»';",
  '{"password": "«hun\\"ter2»", "user": "me"}',
  String.raw`-d "{\"client_secret\":\"«hunter2»\"}"`,
  'password: «hunter2»',
  'db:\n  password: «swordfish»\n',
  `aws_secret_access_key = «${RANDOM}/+x»`,
  `x-api-key: «${RANDOM}»`,
  '//registry.npmjs.org/:_authToken=«abc-123»',
  'login --token «abc123» --password=«x» --api-key "«a b c»" --verbose',
  'GET /ws?token=«abcdef»&run=1',
  'Server=db;Password=«hunter2»;Pooling=true',
  'postgres://me:«p@ss:word»@db:5432/app and redis://:«hunter2»@cache',
];

const ORDINARY = [
  'commit 5c695c3d1f0e4b7a9c2d8e6f1a3b5c7d9e0f2a4b, id 123e4567-e89b-12d3-a456-426614174000',
  'max_tokens: 500, "inputTokens": 1200, token_count=3, tokenizer: "cl100k"',
  'const token = await getToken(); if (token === other) return token;',
  'interface Login { password: string; token?: string; secret: Buffer }',
  'login({ password: req.body.password, token: this.token, apiKey: apiKey })',
  'connect(password=password, token=value, api_key=os.environ["KEY"])',
  'tokens.map((token) => token.text); Token::Ident; password = input("Password: ")',
  // biome-ignore lint/suspicious/noTemplateCurlyInString: shell and workflow syntax
  'API_KEY=$API_KEY TOKEN="${TOKEN}" SECRET=<yours> PASSWORD= token: ${{ secrets.TOKEN }}',
  'PWD=/work/app key: "name" primary_key=id CACHE_KEY=v2-deps credentials: "include"',
  'The token: it expires. Pass --token to sign in, or the --password option.',
  'Basic usage of Bearer authentication. A basic understanding helps.',
  'task-management-system-overview sk-learn npm_config_registry ASIA hf_hub_download',
  'http://localhost:3000/a@b git@github.com:me/app.git ssh://git@host:22/app',
  `A key starts with ${pem('BEGIN')} and ends with ${pem('END')}.`,
];

const plain = (marked: string) => marked.replace(/[«»]/g, '');

function streamed(text: string, sizes: number[], known?: string[]): string {
  const stream = new MaskStream(known);
  let output = '';
  for (let at = 0, turn = 0; at < text.length; turn++) {
    const size = sizes[turn % sizes.length] ?? 1;
    output += stream.push(text.slice(at, at + size));
    at += size;
  }
  return output + stream.end();
}

test.each([...SECRETS, ...ORDINARY])('%j', (marked) => {
  const masked = marked.replace(/«[^»]*»/g, '[masked]');
  expect(mask(plain(marked))).toBe(masked);
  expect(streamed(plain(marked), [1])).toBe(masked);
  expect(mask(masked)).toBe(masked);
});

test('known values are masked anywhere, the longest first', () => {
  expect(mask('xopen sesamex, open sesame 2 (a.c) abc', ['open sesame', 'open sesame 2', 'a.c', ''])).toBe(
    'x[masked]x, [masked] ([masked]) abc',
  );
});

test('secretValues takes secrets, and not settings or paths', () => {
  const env = {
    OPENAI_API_KEY: 'first-value',
    GH_TOKEN: 'first-value',
    npm_config__authToken: 'second-value',
    DATABASE_URL: 'postgres://me:third-value@db/app',
    DB_PASSWORD: 'postgres',
    SHORT_SECRET: 'abc',
    MAX_OUTPUT_TOKENS: '10000000',
    GOOGLE_APPLICATION_CREDENTIALS: '/opt/keys/app.json',
    SSH_AUTH_SOCK: '/run/agent.sock',
    OLDPWD: '/work/somewhere',
    UNSET_TOKEN: undefined,
  };
  expect(secretValues(env)).toEqual(['first-value', 'second-value', 'third-value']);
});

const KNOWN = ['open sesame', 'open sesame 2', 'abab', 'same\nline'];
const SAMPLES = [...SECRETS.map(plain), ...ORDINARY, ...KNOWN];
const FRAGMENTS = [
  ...' \n"\'\\=:-@.,/',
  'ab',
  'token',
  'API_KEY',
  '--',
  'Bearer ',
  'x://',
  'sk-',
  'ghp_',
  RANDOM,
  pem('BEGIN'),
];

test('a stream gives the same as the whole under any chunking', () => {
  const parts = fc.array(
    fc.oneof(fc.constantFrom(...SAMPLES), fc.constantFrom(...FRAGMENTS), fc.constantFrom(...FRAGMENTS)),
    {
      size: 'medium',
    },
  );
  const same = fc.property(parts, fc.array(fc.integer({ min: 1, max: 20 }), { minLength: 1 }), (pieces, sizes) => {
    expect(streamed(pieces.join(''), sizes, KNOWN)).toBe(mask(pieces.join(''), KNOWN));
  });
  fc.assert(same, { seed: 1, numRuns: 2000 });
});

test('no token and no known value survives, whatever stands around it', () => {
  const noise = fc.array(fc.constantFrom(...SAMPLES, ...FRAGMENTS)).map((pieces) => pieces.join(''));
  const hidden = fc.property(noise, noise, (before, after) => {
    const masked = mask(`${before} ghp_${'Zz9'.repeat(12)} open sesame${after}`, KNOWN);
    expect(masked).not.toMatch(/Zz9Zz9|open sesame/);
  });
  fc.assert(hidden, { seed: 1, numRuns: 2000 });
});

test.each([
  'Reading the file. ',
  'Done.',
  'First, ',
  'one token, ',
  'the key ',
  'a list:\n- ',
  'mid-word',
  'API_KEY=',
  'at 12:30,',
])('%j passes at once', (text) => expect(new MaskStream([`ghp_${RANDOM}`]).push(text)).toBe(text));

test('an endless secret is neither held nor shown', () => {
  const stream = new MaskStream();
  const chunks = ['TOKEN=', ...Array<string>(100).fill(RANDOM.repeat(100)), ' next '].map((chunk) =>
    stream.push(chunk),
  );
  expect(chunks.slice(0, 10).join('')).toBe('TOKEN=[masked]');
  expect(chunks.join('')).toBe('TOKEN=[masked] next ');
});

// Each would outlast the test's time limit if the work grew with the square of the length.
test.each([
  'a',
  ' ',
  'token=',
  'token=$(',
  'token=;',
  'token=a,',
  'token:"',
  'sk-',
  'eyJ.',
  '://a:',
  'Bearer ',
  '-',
  '\\',
  pem('BEGIN'),
])('a flood of %j', (unit) => {
  const text = unit.repeat(500_000 / unit.length);
  expect(streamed(text, [5000], KNOWN)).toBe(mask(text, KNOWN));
});

test('a commit message loses a token, and keeps words that only look like a secret', () => {
  const words = 'Send password: hunter22 as a Bearer abc123def456ghi';
  expect(new Secrets().maskSure(`${words}, not ghp_${'Zq7'.repeat(12)}`)).toBe(`${words}, not [masked]`);
});
