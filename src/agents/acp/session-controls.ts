import { messageOf } from '../../core/base/errors.ts';
import type { ModelRequest } from '../../core/base/models.ts';
import type { Session } from '../../core/base/outcomes.ts';
import { log } from '../../log/log.ts';
import { type Choice, matchEffort, pickModel } from '../models.ts';
import type { AgentConnection } from './connection.ts';
import { type SessionInfo, sessionInfoSchema } from './messages.ts';

type Category = 'mode' | 'model' | 'thought_level';
type Chosen = Pick<Session, 'model' | 'effort' | 'unmatched'>;

const USUAL_IDS: Record<Category, string[]> = {
  mode: ['mode'],
  model: ['model'],
  thought_level: ['effort', 'reasoning_effort'],
};

function optionOf({ configOptions = [] }: SessionInfo, category: Category) {
  const option =
    configOptions.find(({ id }) => USUAL_IDS[category].includes(id)) ??
    configOptions.find((each) => each.category === category);
  const choices = (option?.options ?? []).flatMap((entry) => ('options' in entry ? entry.options : [entry]));
  return option && { ...option, choices: choices.map(({ value, ...rest }): Choice => ({ id: value, ...rest })) };
}

export const modelsOf = (info: SessionInfo): Choice[] =>
  optionOf(info, 'model')?.choices ??
  info.models?.availableModels?.map(({ modelId, name }) => ({ id: modelId, name })) ??
  [];

export const modelOf = (info: SessionInfo): string | undefined =>
  optionOf(info, 'model')?.currentValue ?? info.models?.currentModelId;

/**
 * Sets a session's mode, model and effort. It uses config options if the session has them, and otherwise ACP's older
 * requests.
 */
export class SessionControls {
  readonly #connection: AgentConnection;
  readonly #sessionId: string;
  #info: SessionInfo;

  constructor(connection: AgentConnection, sessionId: string, info: SessionInfo) {
    this.#connection = connection;
    this.#sessionId = sessionId;
    this.#info = info;
  }

  get model(): string | undefined {
    return modelOf(this.#info);
  }

  changed(configOptions: SessionInfo['configOptions']): void {
    if (configOptions) this.#info = { ...this.#info, configOptions };
  }

  /** Rejects if the agent refuses, because in a mode of its own choosing it might not ask for permission. */
  async setMode(modeId: string): Promise<void> {
    if (!this.#info.modes && optionOf(this.#info, 'mode')) await this.#set('mode', modeId);
    else await this.#connection.agent.request('session/set_mode', { sessionId: this.#sessionId, modeId });
  }

  /** Applies the first request that matches a listed model and that the agent accepts. */
  async choose(requests: ModelRequest[]): Promise<Chosen> {
    const listed = modelsOf(this.#info);
    const matches =
      listed.length > 0 ? requests.map((request) => pickModel([request], listed)) : [pickModel(requests, listed)];
    let applied = requests.length === 0;
    for (const request of matches) applied ||= request !== undefined && (await this.#tryApply(request));
    const effort = optionOf(this.#info, 'thought_level')?.currentValue;
    return { model: this.model, effort, ...(!applied && { unmatched: true }) };
  }

  async #tryApply({ model, effort }: ModelRequest): Promise<boolean> {
    try {
      if (model !== undefined && model !== this.model) await this.#setModel(model);
    } catch (error) {
      log.info('model refused', { model, reason: messageOf(error) });
      return false;
    }
    // The effort levels depend on the model, so they are read after it is set. A refused level is no error: the session
    // then reports the effort that it kept.
    const level = effort && matchEffort(effort, optionOf(this.#info, 'thought_level')?.choices ?? []);
    if (level)
      await this.#set('thought_level', level.id).catch((error) =>
        log.info('effort refused', { effort, reason: messageOf(error) }),
      );
    return true;
  }

  async #setModel(modelId: string): Promise<void> {
    if (optionOf(this.#info, 'model')) return this.#set('model', modelId);
    await this.#connection.agent.request('session/set_model', { sessionId: this.#sessionId, modelId });
    this.#info = { ...this.#info, models: { ...this.#info.models, currentModelId: modelId } };
  }

  async #set(category: Category, value: string): Promise<void> {
    const configId = optionOf(this.#info, category)?.id ?? category;
    const params = { sessionId: this.#sessionId, configId, value };
    const answer = sessionInfoSchema.parse(await this.#connection.agent.request('session/set_config_option', params));
    const assumed = this.#info.configOptions?.map((each) =>
      each.id === configId ? { ...each, currentValue: value } : each,
    );
    this.changed(answer.configOptions ?? assumed);
  }
}
