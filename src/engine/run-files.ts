import { appendFileSync, lstatSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Entry } from '../core/events/event.ts';
import type { Agent } from '../core/state/agent.ts';
import type { Run } from '../core/state/run.ts';
import { evolve } from '../kinds/kinds.ts';
import type { OutputFile } from '../kinds/runtime.ts';
import { runtimeOf } from '../kinds/runtimes.ts';
import { log } from '../log/log.ts';
import { resolveSymlinks } from '../processes/symlinks.ts';
import { transcriptText } from '../protocol/transcript.ts';
import { reportOf } from '../views/report.ts';
import { recordsOf } from '../views/run-files.ts';
import type { RunEvent } from '../views/run-log.ts';
import { logLinesOf } from '../views/run-log.ts';
import type { Services } from './services.ts';

/** The delay grows with the number of tasks, since each refresh writes them all. */
const refreshMs = ({ tasks }: Run) => 500 + 20 * tasks.size;

const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/** The plain files in a run's folder. They are a view of its journal and transcripts, and are never read back. */
export class RunFiles {
  readonly #services: Services;
  readonly #run: Run;
  readonly #dir: string;
  #driven = false;
  #timer?: NodeJS.Timeout;

  constructor(services: Services, run: Run) {
    this.#services = services;
    this.#run = run;
    this.#dir = services.runDir(run.id);
  }

  /** Call this for each event, just after it has been applied. */
  onEvent(entry: Entry): void {
    const events = logLinesOf(this.#run, entry);
    if (events.length > 0) appendFileSync(this.#preparePath('run.jsonl'), this.#jsonLines(events), { mode: 0o600 });
    this.#writeOutputs(entry);
  }

  /** Refreshes the files of a driven run after a delay, which groups its many changes. Others are refreshed at once. */
  scheduleRefresh(): void {
    if (this.#driven) this.#timer ??= setTimeout(() => this.#tryRefresh(), refreshMs(this.#run)).unref();
    else this.#refresh();
  }

  writePrompt({ id, turns }: Agent, text: string): void {
    this.#write(`trail/prompts/${id}-${String(turns).padStart(3, '0')}.md`, text);
  }

  /** Writes the files again from the journal, since after a crash they may lack its last events. */
  rebuild({ driven }: { driven: boolean }): void {
    let past: Run | undefined;
    const events = this.#services.journal.read(this.#run.id).flatMap((entry) => {
      past = evolve(past, entry);
      return logLinesOf(past, entry);
    });
    this.#write('run.jsonl', this.#jsonLines(events));
    this.#writeOutputs();
    this.flush({ driven });
  }

  /** Writes the transcripts, the report and the other summaries now, and notes whether the run is being driven. */
  flush({ driven }: { driven: boolean }): void {
    this.#driven = driven;
    for (const agentId of this.#run.agents.keys()) this.#writeTranscript(agentId);
    this.#refresh();
  }

  #writeTranscript(agentId: string): void {
    const pieces = this.#services.transcripts.read(this.#run.id, agentId);
    if (pieces.length > 0) this.#write(`trail/logs/${agentId}.log`, `${transcriptText(pieces)}\n`);
  }

  /** A failure is only logged, since the next refresh writes everything again. */
  #tryRefresh(): void {
    try {
      this.#refresh();
    } catch (error) {
      log.error("writing the run's files failed", error, { runId: this.#run.id });
    }
  }

  #refresh(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const run = this.#run;
    const { secrets } = this.#services;
    const report = reportOf(run, { now: Date.now(), runDir: this.#dir, driven: this.#driven });
    this.#write(
      'trail/report.json',
      json({ ...secrets.maskData(report), pid: this.#driven ? process.pid : undefined }),
    );
    for (const [path, content] of Object.entries(recordsOf(run))) {
      this.#write(path, typeof content === 'string' ? secrets.mask(content) : json(secrets.maskData(content)));
    }
  }

  #writeOutputs(entry?: Entry): void {
    const { secrets } = this.#services;
    const masked = ({ path, text }: OutputFile) => ({ path, text: secrets.maskKnown(text) });
    for (const output of runtimeOf(this.#run).outputs?.(this.#run, entry) ?? []) {
      const drafts = output.drafts.map(masked);
      for (const { path, text } of drafts) this.#write(path, text);
      if (output.result) this.#writeResult(masked(output.result), drafts);
    }
  }

  /** If a person has edited the file, their version is moved aside, not lost. */
  #writeResult({ path, text }: OutputFile, drafts: OutputFile[]): void {
    const file = this.#preparePath(path);
    const old = lstatSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, 'utf8') : undefined;
    if (old === text) return;
    if (old !== undefined && drafts.every((draft) => draft.text !== old)) this.#write(`trail/edited/${path}`, old);
    this.#write(path, text);
  }

  #jsonLines(events: RunEvent[]): string {
    return events.map((event) => `${JSON.stringify(this.#services.secrets.maskData(event))}\n`).join('');
  }

  /** Makes the file's folder and returns its full path. */
  #preparePath(path: string): string {
    const file = join(this.#dir, path);
    if (path.includes('/') && resolveSymlinks(dirname(file)) !== join(resolveSymlinks(this.#dir), dirname(path)))
      throw new Error(`${dirname(file)} is behind a link, and nothing is written through one`);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    return file;
  }

  /**
   * Writes atomically, so that a reader never sees half a file. A symbolic link at `path` is replaced. The usual
   * libraries for this would follow it, and so write outside the run's folder.
   */
  #write(path: string, text: string): void {
    const temporary = this.#preparePath('trail/.draft');
    writeFileSync(temporary, text, { mode: 0o600 });
    renameSync(temporary, this.#preparePath(path));
  }
}
