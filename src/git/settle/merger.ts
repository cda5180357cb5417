import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { SettledConflict } from '../../core/base/outcomes.ts';
import { removeAll } from '../files.ts';
import { mergeTrees } from '../merge.ts';
import type { GitSettings } from '../settings.ts';
import { MergeAttributes } from './attributes.ts';
import type { PackageManagers } from './settle.ts';

export type Merge = { tree: string; settled?: SettledConflict[] } | { conflicts: string[] };

/** Most merges have no conflict, and need none of the parsers. */
const loadSettling = () => import('./settle.ts');

/** Merges commits under the attributes of the run's head, and settles the conflicts that need no judgement. */
export class Merger {
  readonly #settings: GitSettings;
  readonly #head: string;
  readonly #managers: PackageManagers;
  #dir?: string;
  #attributes?: MergeAttributes;

  constructor(settings: GitSettings, head: string, managers: PackageManagers) {
    this.#settings = settings;
    this.#head = head;
    this.#managers = managers;
  }

  async merge(landed: string, task: string): Promise<Merge> {
    const attributes = await this.#open();
    const { tree, clean, conflicts } = await mergeTrees(attributes.git, landed, task);
    if (clean) return { tree };
    const { planSettling, settledTree } = await loadSettling();
    const plan = await planSettling(attributes, landed, task);
    const settled = plan && (await settledTree(attributes, tree, plan, this.#managers));
    return settled ? { tree: settled, settled: plan.settled } : { conflicts };
  }

  /** The files in conflict, if it is known without running a package manager that they can't be settled. */
  async certainConflicts(landed: string, task: string): Promise<string[] | undefined> {
    const attributes = await this.#open();
    const { clean, conflicts } = await mergeTrees(attributes.git, landed, task);
    if (clean) return undefined;
    const { planSettling } = await loadSettling();
    return (await planSettling(attributes, landed, task)) ? undefined : conflicts;
  }

  async close(): Promise<void> {
    if (this.#dir) await removeAll(this.#dir);
  }

  async #open(): Promise<MergeAttributes> {
    this.#dir ??= await mkdtemp(join(tmpdir(), 'flightdeck-merge-'));
    this.#attributes ??= await MergeAttributes.of(this.#settings, this.#head, this.#dir);
    return this.#attributes;
  }
}
