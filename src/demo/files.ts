// The files that the scripted crew writes. Two tasks have a planError first version, for the review and the tests to
// catch.

const testFile = (names: string, cases: string) => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ${names} } from '../src/index.js';

${cases}`;

export const discount = (refusesUnknownCodes: boolean) => ({
  'src/discount.js': `const PERCENT_OFF = new Map([
  ['WELCOME', 10],
  ['HALF', 50],
]);

/** What a code takes off an amount, in cents. */
export function discount(cents, code) {
  if (code === undefined) return 0;
${refusesUnknownCodes ? '  if (!PERCENT_OFF.has(code)) throw new RangeError("Unknown discount code");\n' : ''}  return Math.round((cents * PERCENT_OFF.get(code)) / 100);
}
`,
  'test/discount.test.js': testFile(
    'discount',
    `test('takes a share off', () => {
  assert.equal(discount(1000, 'WELCOME'), 100);
});
${refusesUnknownCodes ? "\ntest('refuses an unknown code', () => {\n  assert.throws(() => discount(1000, 'FREE'), RangeError);\n});\n" : ''}`,
  ),
});

export const tax = (rounded: boolean) => ({
  'src/tax.js': `/** The sales tax on an amount, in cents. */
export function tax(cents, percent) {
  return ${rounded ? 'Math.round((cents * percent) / 100)' : '(cents * percent) / 100'};
}
`,
  'test/tax.test.js': testFile('tax', "test('gives whole cents', () => {\n  assert.equal(tax(999, 8), 80);\n});\n"),
});

export const money = {
  'src/money.js': `/** Cents as people read them. */
export function dollars(cents) {
  return \`\${cents < 0 ? '-' : ''}$\${(Math.abs(cents) / 100).toFixed(2)}\`;
}
`,
  'test/money.test.js': testFile(
    'dollars',
    "test('shows cents', () => {\n  assert.equal(dollars(-905), '-$9.05');\n});\n",
  ),
};

export const receipt = (taxesFullPrice: boolean) => ({
  'src/receipt.js': `import { subtotal } from './cart.js';
import { discount } from './discount.js';
import { dollars } from './money.js';
import { tax } from './tax.js';

/** The receipt as text. Tax is due on ${taxesFullPrice ? 'the full price' : 'what is left after the discount'}. */
export function receipt(lines, { code, taxPercent = 0 } = {}) {
  const sum = subtotal(lines);
  const off = discount(sum, code);
  const due = tax(${taxesFullPrice ? 'sum' : 'sum - off'}, taxPercent);
  const rows = { Subtotal: sum, Discount: -off, Tax: due, Total: sum - off + due };
  return Object.entries(rows)
    .map(([label, cents]) => label.padEnd(10) + dollars(cents).padStart(9))
    .join('\\n');
}
`,
  'test/receipt.test.js': testFile(
    'receipt',
    `test('taxes the ${taxesFullPrice ? 'full price' : 'discounted amount'}', () => {
  const text = receipt([{ name: 'Tea', cents: 500, quantity: 2 }], { code: 'HALF', taxPercent: 10 });
  assert.match(text, /Total +\\$${taxesFullPrice ? '6\\.00' : '5\\.50'}$/);
});
`,
  ),
});

export const docs = {
  'README.md': `# Cart

A small shopping cart. All amounts are whole cents.

| Function | Gives |
|---|---|
| \`subtotal(lines)\` | The sum of all lines |
| \`discount(cents, code)\` | What a code takes off. An unknown code throws |
| \`tax(cents, percent)\` | The sales tax, rounded to a cent |
| \`dollars(cents)\` | An amount as text |
| \`receipt(lines, { code, taxPercent })\` | The whole receipt as text |
`,
};
