import { detectDevCommand } from '../checks/dev-command.ts';
import { loadConfig } from '../config/load.ts';
import { InputError } from '../core/base/errors.ts';
import { CONFIG_FILE, dirOf } from '../core/base/project.ts';
import type { Run } from '../core/state/run.ts';
import { DevServer, type DevServerView } from './dev-server.ts';
import type { Services } from './services.ts';
import { planTrial } from './trial.ts';

/** The dev servers that the app has started. A run has one at a time. */
export class DevServers {
  readonly #services: Services;
  readonly #servers = new Map<string, DevServer>();

  constructor(services: Services) {
    this.#services = services;
  }

  /** The run's latest dev server, whether or not it still runs. */
  view(runId: string): DevServerView | undefined {
    const view = this.#servers.get(runId)?.view;
    return view && { ...view, command: this.#services.secrets.mask(view.command) };
  }

  /** Starts one for the run's result or for a task, unless that one is running. It does not wait for set-up. */
  async start(run: Run, taskId?: string): Promise<void> {
    const plan = await planTrial(run, taskId);
    // The setting is read now, so that it can be added after the run has finished.
    const { config } = loadConfig({
      env: this.#services.env,
      projectDir: dirOf(run.project),
      overrides: run.overrides,
    });
    const command = config.workspace.dev ?? (await detectDevCommand(run.project, plan.commit));
    if (!command) throw new InputError(`No dev server was found. Name its command as workspace.dev in ${CONFIG_FILE}.`);
    const earlier = this.#servers.get(run.id);
    if (!earlier?.isActive) this.#servers.set(run.id, new DevServer(this.#services, plan, command, taskId));
    else if (earlier.view.taskId !== taskId) throw new InputError('This run has a dev server already. Stop it first.');
  }

  async stop(runId: string): Promise<void> {
    await this.#servers.get(runId)?.stop();
  }

  async stopAll(): Promise<void> {
    await Promise.all(Array.from(this.#servers.values(), (server) => server.stop()));
  }
}
