import * as files from './files.ts';
import { DEMO_TASK, DEMO_TASK_WITH_QUESTION } from './sample.ts';

/** What the script can see and do in one turn. */
export interface Turn {
  role: string;
  taskId?: string;
  attempt?: number;
  prompt: string;
  say(text: string): Promise<void>;
  read(path: string): Promise<string>;
  write(files: Record<string, string>): Promise<void>;
  call(tool: string, args: Record<string, unknown>): Promise<string>;
}

/** Phrases by which the script recognises why a task has come back. */
const CHANGES_REQUESTED = 'review asks for changes';
const CHECKS_FAILED = 'checks failed';

const AFTER_DISCOUNT = 'Tax is due after the discount';
const FULL_PRICE = 'Tax is due on the full price';

const task = (taskId: string, title: string, acceptance: string[], more: object = {}) => ({
  taskId,
  title,
  role: 'developer',
  description: `${title}. Export it from src/index.js, and add a test.`,
  files: [`src/${taskId}.js`, `test/${taskId}.test.js`],
  acceptance,
  ...more,
});

const planWith = (taxRule: string) => [
  task('money', 'Format cents as dollars', ['Negative amounts keep their sign']),
  task('discount', 'Add discount codes', ['A known code takes its share off', 'An unknown code is refused']),
  task('tax', 'Add sales tax', ['Tax is in whole cents']),
  task('receipt', 'Print a receipt', [taxRule], { dependsOn: ['money', 'discount', 'tax'] }),
  task('docs', 'Document the cart', ['Every export is described'], {
    role: 'tech-writer',
    description: 'Describe each function in the README.',
    files: ['README.md'],
    dependsOn: ['discount', 'tax'],
  }),
];

const PLAN = planWith(AFTER_DISCOUNT);

/** True from the lead's question until the user answers it. */
let awaitsAnswer = false;

/** The lead's turns until it has declared the tasks. */
async function plan({ prompt, say, read, call }: Turn): Promise<void> {
  const answer = /The user (accepted|rejected) this decision/.exec(prompt)?.[1];
  if (!answer && awaitsAnswer) return say('I am scripted, and go on once you have answered my question in the Inbox.');
  if (!answer) {
    awaitsAnswer = prompt.includes(DEMO_TASK_WITH_QUESTION);
    await say('This crew is **scripted** and calls no model. Git, the tests and the engine are real.\n\n');
    await read('src/cart.js');
    const rationale = `That is what the customer pays.${awaitsAnswer ? ' If you reject this, the full price is taxed.' : ''}`;
    await call('decision', { title: AFTER_DISCOUNT, rationale, needsConfirmation: awaitsAnswer });
    if (awaitsAnswer) return say('I have one question before I plan. Please answer it in the **Inbox**.');
  }
  awaitsAnswer = false;
  await say('Three parts can be built side by side. The receipt and the docs follow them.');
  await call('declare_tasks', { tasks: answer === 'rejected' ? planWith(FULL_PRICE) : PLAN });
}

async function lead(turn: Turn): Promise<void> {
  const { prompt, say, call } = turn;
  if ((await call('task_status', {})).startsWith('No tasks')) {
    await plan(turn);
  } else if (prompt.includes('No task is left')) {
    await say(
      'The work on the cart has ended. The attempts of each task show what sent it back on the way, such as a ' +
        'review, a failing test or a conflict. (This summary is scripted.)',
    );
  } else {
    await say('I am scripted, so I cannot act on that. A real lead would.');
  }
}

async function review({ taskId, read, say, call }: Turn): Promise<void> {
  const code = await read(taskId === 'docs' ? 'README.md' : `src/${taskId}.js`);
  const missesUnknownCodes = taskId === 'discount' && !code.includes('RangeError');
  const feedback = missesUnknownCodes
    ? 'An unknown code gives NaN. Throw a RangeError, and test it.'
    : 'It does what was asked.';
  const count = PLAN.find((each) => each.taskId === taskId)?.acceptance.length ?? 0;
  const criteria = Array.from({ length: count }, (_, i) => ({ index: i + 1, met: !missesUnknownCodes || i === 0 }));
  await say(feedback);
  await call('submit_review', { verdict: missesUnknownCodes ? 'request_changes' : 'approve', feedback, criteria });
}

/**
 * Adds an export to the index file, and names it in the first line. Since every task changes that line, code can't settle
 * the conflict. Keeping only the export lines resolves it, in favour of both sides.
 */
function withExport(index: string, name: string, file: string): string {
  const kept = index.split('\n').filter((line) => line.startsWith('export'));
  const lines = [...new Set([...kept, `export { ${name} } from './${file}.js';`])];
  const names = lines.map((line) => line.split(' ')[2]);
  return `// Exports ${names.join(', ')}.\n${lines.join('\n')}\n`;
}

/** What a developer says as it starts a turn. `title` is undefined for a task that is not in the script. */
function openingRemark(prompt: string, title: string | undefined): string {
  if (prompt.includes('conflict markers')) return 'Another task added an export on the same line. I will keep both.';
  if (prompt.includes(CHECKS_FAILED)) return 'The test is right: tax must be rounded to whole cents.';
  if (prompt.includes(CHANGES_REQUESTED)) return 'The review is right. I will refuse unknown codes.';
  return title ? `${title}: writing that now.` : 'I am scripted, so I will only note this in NOTES.md.';
}

/** The last thing that the prompt quotes from the user, other than the demo's own task. */
function lastUserRequest(prompt: string): string | undefined {
  const quotes = Array.from(prompt.matchAll(/<quote from="user">\n(.*?)\n<\/quote>/gs), (match) => match[1] ?? '');
  return quotes.findLast((text) => !text.startsWith(DEMO_TASK));
}

async function work({ taskId = '', prompt, say, read, write, call }: Turn): Promise<void> {
  const draft = await read(`src/${taskId}.js`);
  const reviewed = prompt.includes(CHANGES_REQUESTED);
  const filesByTask: Record<string, Record<string, string>> = {
    money: files.money,
    discount: files.discount(reviewed || draft.includes('RangeError')),
    tax: files.tax(prompt.includes(CHECKS_FAILED) || draft.includes('Math.round')),
    receipt: files.receipt(prompt.includes(FULL_PRICE) || draft.includes(FULL_PRICE)),
    docs: files.docs,
  };
  const title = PLAN.find((each) => each.taskId === taskId)?.title;
  await say(openingRemark(prompt, title));

  await write(filesByTask[taskId] ?? {});
  const request = title && !reviewed ? undefined : lastUserRequest(prompt);
  if (request || !title) await write({ 'NOTES.md': `${await read('NOTES.md')}- ${request ?? taskId}\n` });
  if (title && taskId !== 'docs') {
    await write({
      'src/index.js': withExport(await read('src/index.js'), taskId === 'money' ? 'dollars' : taskId, taskId),
    });
  }
  await call('complete_task', { summary: title ? `${title}: done.` : 'Noted in NOTES.md.' });
}

export function playTurn(turn: Turn): Promise<void> {
  if (turn.role === 'lead') return lead(turn);
  if (turn.taskId === undefined) return turn.say('I am scripted, and have no task in hand.');
  return turn.role.endsWith('reviewer') ? review(turn) : work(turn);
}
