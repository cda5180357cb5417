import addCompletions from '@bomb.sh/tab/commander';
import { Command, Option } from 'commander';
import { DEFAULT_HOST, DEFAULT_PORT } from './default-address.ts';

/** Waits for a command, and takes its result as the exit code if it is a number. */
const exitWith = async (work: Promise<unknown>) => {
  const code = await work;
  if (typeof code === 'number') process.exitCode = code;
};
// Each command's code is loaded only when it runs, which keeps start-up fast.
const runs = () => import('./commands/run.ts');
const steer = () => import('./commands/steer.ts');
const inspect = () => import('./commands/inspect.ts');
const plans = () => import('./commands/plans.ts');
const notify = () => import('./commands/notify.ts');
const takeover = () => import('./commands/take.ts');
const result = () => import('./commands/result.ts');

const collect = (value: string, earlier: string[] = []) => [...earlier, value];
const TAG = ['--tag <name>', 'which list of a Task Master file; by default its current one'] as const;

export function createProgram(version: string): Command {
  const program = new Command('flightdeck')
    .description('Runs a crew of AI coding agents on your repository and hands back a merged, checked branch.')
    .version(version, '-v, --version')
    .showHelpAfterError('Add --help for usage.')
    .exitOverride()
    .addHelpText(
      'after',
      '\nExit codes: 0 done, 1 something failed, 2 bad usage or input, 3 waiting for a person, 130 interrupted.',
    );
  const command = (usage: string, description: string) =>
    program.command(usage).description(description).option('--json', 'print one JSON document on stdout');

  program
    .command('serve')
    .description('start the server and open the app; this is the default')
    .option('--port <number>', `by default PORT, or ${DEFAULT_PORT}`)
    .option('--host <address>', `by default HOST, or ${DEFAULT_HOST}`)
    .option('--no-browser', 'only print the address')
    .action(async (flags) => (await import('./commands/serve.ts')).serve(flags));
  command('run', 'take a task or a PRD to a merged, checked branch, or run a workflow')
    .option('--project <dir>', 'the repository, or a folder in it; for a workflow, the folder of its files', '.')
    .option('--task <text>', 'what should be done')
    .option('--prd <file>', 'a PRD in Markdown or JSON')
    .option('--plan <file>', "a checklist, another tool's task list, or a workflow")
    .option(...TAG)
    .option('--issue <number-or-url>', 'take the request from an issue and its comments; --task adds to it')
    .option('--pr', 'when it has finished, push it and open a pull request')
    .option('--follow', 'as --pr, and then act on its CI and reviews')
    .option('--attach <file>', 'a file or a screenshot for every agent; may be repeated', collect)
    .option('--base <ref>', 'start from this branch, tag or commit; by default the one that is checked out')
    .addOption(new Option('--review-plan', 'show the plan, and wait for your answer').conflicts('yes'))
    .option('-y, --yes', 'start the work without showing the plan first')
    .option('--best-of <number>', 'have this many agents try each task apart, and keep the best; up to 8')
    .option('--planner <agent>', 'who decides on each story; with --task, any role has it write a PRD first')
    .option('--no-planner', "run the file by its own order, and let the reviewers' verdicts decide")
    .option('--executor <agent>', 'who builds the stories')
    .option('--reviewer <agents>', 'who reviews them, such as gemini,codex')
    .option('--frontend-dev <agent>', 'who builds front-end stories; also --fe-dev')
    .option('--frontend-reviewer <agents>', 'who reviews those; also --fe-reviewer')
    .option('--max-rounds <number>', "the planner's turns; by default enough for the PRD")
    .option('--max-iterations <number>', 'submissions of one task; by default 5')
    .option('--model <list>', 'agent:model[:effort], with commas between')
    .option('--context <files>', 'for the lead or planner to read first, with commas between')
    .option('--config <file>', 'settings laid over your own, such as a Codeswarm config.yaml')
    .option('--dashboard', 'open the run in the app')
    .option('--tmux', 'open a tmux window that follows each agent')
    .option('--verbose', 'also print all that agents are told, say and do')
    .option('--dry-run', 'print the prompts, and start nothing')
    .option('--budget <dollars>', 'the most to spend before waiting for you')
    .option('--install-adapters', 'install the adapter for claude or codex without asking, if it is missing')
    .action((flags) => exitWith(runs().then((m) => m.run(flags))));
  command('resume [run]', 'continue a run; by default the latest unfinished one')
    .option('--retry', 'retry the tasks that made it fail, or ask its rejected gate again')
    .option('--budget <dollars>', 'set a new budget first; "none" lifts it')
    .option('--all', 'only lift `pause --all`')
    .option('--install-adapters', 'install the adapter for claude or codex without asking, if it is missing')
    .action((run, flags) => exitWith(runs().then((m) => m.resume(run, flags))));
  command('sync [run]', "merge the base branch into the run's, and have the crew mend the result")
    .option('--from <ref>', 'merge this branch instead')
    .action((run, flags) => exitWith(runs().then((m) => m.sync(run, flags))));
  command('validate <file>', 'show what is understood of a PRD, a task list or a workflow')
    .option(...TAG)
    .action(async (file, flags) => (await plans()).validate(file, flags));
  command('simulate <file> [dir]', 'run one with canned replies, in a new folder of dir')
    .option('--project <dir>', 'whose configuration and files to use', '.')
    .option(...TAG)
    .option('--approve', "say yes at a workflow's gates and checkpoints")
    .action((file, dir, flags) => exitWith(plans().then((m) => m.simulate(file, dir, flags))));
  command('demo', 'watch a scripted crew work on a sample repository; needs no account').action((flags) =>
    exitWith(import('./commands/demo.ts').then((m) => m.demo(flags))),
  );

  command('status [run]', 'show the report of a run; by default the latest').action(async (run, flags) =>
    (await inspect()).status(run, flags),
  );
  command('watch [run]', 'show a run live in a terminal pane; by default the latest unfinished one')
    .option('--layout <name>', 'auto, compact, wide or mini')
    .option('--panels <list>', 'which, in what order: main,architect,gate,agents,loops,receipt,log')
    .option('--max-cards <number>', 'more agents than this are swim lanes; 1 to 6, by default 3')
    .option('--architect-pattern <regex>', 'the roles that count as consults; by default advisor|architect')
    .option('--no-motion', 'keep the connectors still')
    .option('--no-moments', 'leave out the inferred moment of each consult')
    .action(async (run, flags) => (await import('./commands/watch.ts')).watch(run, flags));
  command('runs', 'list all runs').action(async (flags) => (await inspect()).runs(flags));
  command('stats', 'show how each role and model has done')
    .option('--project <dir>', 'only in the runs of this project')
    .action(async (flags) => (await import('./commands/stats.ts')).stats(flags));
  command('log [run]', "show an agent's transcript")
    .option('--agent <id>', 'whose', 'lead')
    .option('--follow', 'go on printing it while the run lasts')
    .action(async (run, flags) => (await inspect()).log(run, flags));
  command('search <words...>', 'search messages, tasks, decisions, activity and transcripts')
    .option('--run <id>', 'only in this run')
    .action(async (words, flags) => (await inspect()).search(words.join(' '), flags));

  for (const verb of ['approve', 'reject'] as const) {
    const verbCommand = command(
      `${verb} <id>`,
      `say ${verb === 'approve' ? 'yes' : 'no'} to something that waits for you`,
    )
      .option('--reason <text>', 'goes back to the crew')
      .action(async (id, flags) => (await steer()).answerQuestion(verb, id, flags));
    if (verb === 'approve')
      verbCommand.option('--always', 'for a permission: allow the like in this project from now on');
  }
  command('redo <id>', "at a workflow's gate, have the stage before it done again")
    .requiredOption('--reason <text>', "what to change; it goes to that stage's agents")
    .action(async (id, flags) => (await steer()).answerQuestion('redo', id, flags));
  command('send <run> [text]', 'send a message to the lead, or to another agent')
    .option('--to <agent>', 'an id, the start of one, a role, or "all"; in a workflow, a node or a stage', 'lead')
    .option('--attach <file>', 'a file or a screenshot that goes with it; may be repeated', collect)
    .option('--interrupt', 'cancel its turn, and deliver this first')
    .option('--list', 'show your messages that have not gone out')
    .option('--withdraw <id>', 'take one of those back')
    .option('--move <id>', 'put one of those at --position')
    .option('--position <number>', 'for --move', '1')
    .action(async (run, text, flags) => (await steer()).send(run, text, flags));
  command('command <run> <name> [json]', 'run any crew command as the user; `help` lists them').action(
    async (run, name, json, flags) => (await steer()).anyCommand(run, name, json, flags),
  );
  command('pause [run]', 'let no new prompt out until the run is resumed')
    .option('--all', 'every run, those to come too')
    .action(async (run, flags) => (await steer()).pause(run, flags));
  command('stop [run]', 'stop a run, keeping all work').action(async (run, flags) => (await steer()).stop(run, flags));

  const onTask = (name: string, description: string) =>
    command(`${name} <task>`, description).option('--run <id>', 'by default the latest that has this task');
  onTask('take', "stop a task's agent, and print the path of a worktree for you to work in").action(
    async (task, flags) => (await takeover()).take(task, flags),
  );
  onTask('submit', 'send your work on a task through the hooks, checks, reviews and queue')
    .option('--summary <text>', 'what you did, for the reviewers and the commit')
    .option('--message <text>', 'the whole commit message, if the repository demands a form')
    .action((task, flags) => exitWith(takeover().then((m) => m.submit(task, flags))));
  onTask('hand-back', 'give a task that you took back to an agent, with your changes')
    .option('--instructions <text>', 'for that agent')
    .action(async (task, flags) => (await takeover()).handBack(task, flags));
  program
    .command('try [words...]')
    .usage('[run] [--task <id>] [-- command]')
    .description("run a command, or a shell, in a prepared checkout of the run's result")
    .option('--task <id>', 'of this task instead')
    .action((words, flags) => exitWith(import('./commands/try.ts').then((m) => m.tryResult(words, flags))));

  command('diff [run]', 'show what has landed')
    .option('--task <id>', "only this task's change, landed or not")
    .option('--stat', 'only the files and their sizes')
    .action((run, flags) => exitWith(result().then((m) => m.diff(run, flags))));
  command('apply [run]', "merge the run's branch into your current branch, if the result passes the checks")
    .option('--no-check', 'merge without running the checks')
    .action((run, flags) => exitWith(import('./commands/apply.ts').then((m) => m.apply(run, flags))));
  command('pr [run]', "push the run's branch, and open or update its pull request")
    .option('--draft', 'as a draft; unfinished work always is one')
    .option('--follow', 'then mend red CI, deal with review comments and merge a moved base')
    .option('--no-follow', 'only end following')
    .option('--remote <name>', 'where to push; by default where git would')
    .option('--into <repository>', 'the remote or OWNER/NAME that gets it; for a fork, by default its upstream')
    .option('--base <branch>', 'the branch to merge into; by default the one that the run started from')
    .action((run, flags) => exitWith(import('./commands/pr.ts').then((m) => m.pr(run, flags))));
  command('clean', "remove finished runs' worktrees; all work stays on branches")
    .option('--older-than <days>', 'also delete the records of finished runs this old: 7, 30, 90, all')
    .option('--dry-run', 'only show what would go')
    .action((flags) => exitWith(import('./commands/clean.ts').then((m) => m.clean(flags))));
  command('doctor', 'check git and the agent CLIs: what is installed and signed in')
    .option('--timeout <seconds>', 'how long each agent may take to answer', '30')
    .action((flags) => exitWith(import('./commands/doctor.ts').then((m) => m.doctor(flags))));
  command('install <provider>', 'install the adapter for claude or codex into the state folder').action(
    async (provider, flags) => (await import('./commands/install.ts')).install(provider, flags),
  );
  const channels = program.command('notify').description('Telegram and webhooks: status, pair, unpair, test');
  const channel = (usage: string, description: string, isDefault = false) =>
    channels
      .command(usage, { isDefault })
      .description(description)
      .option('--json', 'print one JSON document on stdout');
  channel('status', 'show how each channel is doing; this is the default', true).action(async (flags) =>
    (await notify()).status(flags),
  );
  channel('pair', 'pair a Telegram chat by a one-time code').action((flags) =>
    exitWith(notify().then((m) => m.pair(flags))),
  );
  channel('unpair <chat>', 'end the pairing of the chat with that number').action(async (chat, flags) =>
    (await notify()).unpair(chat, flags),
  );
  channel('test', 'send a test to each chat and webhook').action((flags) =>
    exitWith(notify().then((m) => m.test(flags))),
  );
  program
    .command('mcp [dir]')
    .description("serve the runs in dir to an MCP client over stdio, read-only; by default the state folder's")
    .action(async (dir) => (await import('./commands/mcp.ts')).mcp(dir, version));
  program
    .command('worker')
    .description('run agents for a server on another machine; Ctrl-C lets their turns finish')
    .option('--nats <url>', 'the NATS server; by default cluster.url')
    .option('--slots <number>', 'how many agents may run here at once', '4')
    .option('--name <text>', "by default this machine's")
    .action(async (flags) => (await import('./commands/worker.ts')).worker(flags, version));
  command('init', 'write a commented flightdeck.config.yaml')
    .option('--project <dir>', 'the repository, or a folder in it', '.')
    .action(async (flags) => (await import('./commands/init.ts')).init(flags));
  addCompletions(program, { completionCommandName: 'completion' });
  return program;
}
