import type { ModelRequest } from '../../core/base/models.ts';
import type { Session } from '../../core/base/outcomes.ts';
import { type Choice, matchEffort, pickWish } from '../models.ts';
import { type Offer, offerSchema } from './messages.ts';
import type { Peer } from './peer.ts';

type Category = 'mode' | 'model' | 'thought_level';
type Chosen = Pick<Session, 'model' | 'effort' | 'unmatched'>;

const USUAL_IDS: Record<Category, string[]> = {
  mode: ['mode'],
  model: ['model'],
  thought_level: ['effort', 'reasoning_effort'],
};

function optionOf({ configOptions = [] }: Offer, category: Category) {
  const option =
    configOptions.find(({ id }) => USUAL_IDS[category].includes(id)) ??
    configOptions.find((each) => each.category === category);
  const choices = (option?.options ?? []).flatMap((entry) => ('options' in entry ? entry.options : [entry]));
  return option && { ...option, choices: choices.map(({ value, ...rest }): Choice => ({ id: value, ...rest })) };
}

export const modelsOf = (offer: Offer): Choice[] =>
  optionOf(offer, 'model')?.choices ??
  offer.models?.availableModels?.map(({ modelId, name }) => ({ id: modelId, name })) ??
  [];

export const modelOf = (offer: Offer): string | undefined =>
  optionOf(offer, 'model')?.currentValue ?? offer.models?.currentModelId;

/** A session's mode, model and effort: by config options where it has them, else by the older requests. */
export class Controls {
  readonly #peer: Peer;
  readonly #sessionId: string;
  #offer: Offer;

  constructor(peer: Peer, sessionId: string, offer: Offer) {
    this.#peer = peer;
    this.#sessionId = sessionId;
    this.#offer = offer;
  }

  get model(): string | undefined {
    return modelOf(this.#offer);
  }

  changed(configOptions: Offer['configOptions']): void {
    if (configOptions) this.#offer = { ...this.#offer, configOptions };
  }

  /** Rejects if the agent refuses: left in a mode of its own choosing, it might not ask. */
  async setMode(modeId: string): Promise<void> {
    if (!this.#offer.modes && optionOf(this.#offer, 'mode')) await this.#set('mode', modeId);
    else await this.#peer.agent.request('session/set_mode', { sessionId: this.#sessionId, modeId });
  }

  /** A model that is listed but refused gives way to the next wish. */
  async choose(wishes: ModelRequest[]): Promise<Chosen> {
    const listed = modelsOf(this.#offer);
    const picks = listed.length > 0 ? wishes.map((wish) => pickWish([wish], listed)) : [pickWish(wishes, listed)];
    let met = wishes.length === 0;
    for (const wish of picks) met ||= wish !== undefined && (await this.#grant(wish));
    const effort = optionOf(this.#offer, 'thought_level')?.currentValue;
    return { model: this.model, effort, ...(!met && { unmatched: true }) };
  }

  async #grant({ model, effort }: ModelRequest): Promise<boolean> {
    try {
      if (model !== undefined && model !== this.model) await this.#setModel(model);
    } catch {
      return false;
    }
    // The levels on offer depend on the model. One that is refused shows as the effort that stayed.
    const level = effort && matchEffort(effort, optionOf(this.#offer, 'thought_level')?.choices ?? []);
    if (level) await this.#set('thought_level', level.id).catch(() => {});
    return true;
  }

  async #setModel(modelId: string): Promise<void> {
    if (optionOf(this.#offer, 'model')) return this.#set('model', modelId);
    await this.#peer.agent.request('session/set_model', { sessionId: this.#sessionId, modelId });
    this.#offer = { ...this.#offer, models: { ...this.#offer.models, currentModelId: modelId } };
  }

  async #set(category: Category, value: string): Promise<void> {
    const configId = optionOf(this.#offer, category)?.id ?? category;
    const request = { sessionId: this.#sessionId, configId, value };
    const answer = offerSchema.parse(await this.#peer.agent.request('session/set_config_option', request));
    const assumed = this.#offer.configOptions?.map((each) =>
      each.id === configId ? { ...each, currentValue: value } : each,
    );
    this.changed(answer.configOptions ?? assumed);
  }
}
