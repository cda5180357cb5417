import type { Provider } from '../protocol/provider.ts';
import type { Owner } from './owner.ts';
import type { Beat, Verdict } from './protocol.ts';

const NOTE = 'cluster workers';
const MOST_LIVING = 500;
const MOST_REMEMBERED = 100;
/** Beats that may be missed before a worker gets no new agents. */
const SILENT_AFTER = 3;

export interface Member extends Omit<Beat, 'draining'> {
  state: 'ready' | 'draining' | 'silent' | 'lost' | 'left';
}

type Living = Member & { state: 'ready' | 'draining' | 'silent' };

const isLiving = (member: Member): member is Living => member.state !== 'lost' && member.state !== 'left';

/** The workers and their leases. It is stored, so that a lease that was lost stays lost when the server restarts. */
export class Roster {
  readonly #notes: Owner['notes'];
  readonly #allowed: number;
  readonly #missed = new Map<string, number>();
  #members: Member[];

  /** A lease ends once `allowed` ticks have passed with no beat. */
  constructor(notes: Owner['notes'], allowed: number) {
    this.#notes = notes;
    this.#allowed = allowed;
    this.#members = notes.get<Member[]>(NOTE) ?? [];
    for (const member of this.living()) member.state = 'silent';
  }

  living(): Living[] {
    return this.#members.filter(isLiving);
  }

  holdsLease(id: string): boolean {
    return this.living().some((member) => member.id === id);
  }

  /** A worker that was lost is shown until one of its name joins. */
  shown(): Member[] {
    const latest = new Map(this.#members.map((member) => [member.name, member]));
    return this.#members.filter(
      (member) => isLiving(member) || (member.state === 'lost' && latest.get(member.name) === member),
    );
  }

  /** By default the first that is on offer. One that was on offer earlier is still known, so its agents can wait. */
  provider(id: string | undefined): Provider | undefined {
    const offered = [...this.living(), ...this.#members].flatMap(({ providers }) => providers);
    return offered.find((provider) => id === undefined || provider.id === id);
  }

  renew({ draining, ...beat }: Beat): Verdict {
    const known = this.#members.find(({ id }) => id === beat.id);
    if (known && !isLiving(known)) return { lease: known.state === 'left' ? 'released' : 'lost' };
    if (!known && this.living().length >= MOST_LIVING) {
      return { lease: 'refused', why: `The server has its limit of ${MOST_LIVING} workers.` };
    }
    const member: Member = { ...beat, state: draining ? 'draining' : 'ready' };
    this.#missed.delete(beat.id);
    if (known) Object.assign(known, member);
    else this.#store([...this.#members, member]);
    return { lease: 'renewed' };
  }

  /** To be called for each beat's worth of time in which beats could have been heard. Gives the workers just lost. */
  tick(): string[] {
    return this.living().flatMap((member) => {
      const missed = (this.#missed.get(member.id) ?? 0) + 1;
      this.#missed.set(member.id, missed);
      if (missed > SILENT_AFTER) member.state = 'silent';
      if (missed <= this.#allowed) return [];
      this.end(member.id, 'lost');
      return [member.id];
    });
  }

  end(id: string, state: 'lost' | 'left'): void {
    const members = this.#members.map((member) => (member.id === id ? { ...member, state, runs: {} } : member));
    const forgotten = members.filter((member) => !isLiving(member) && member.id !== id).slice(0, -MOST_REMEMBERED);
    this.#missed.delete(id);
    this.#store(members.filter((member) => !forgotten.includes(member)));
  }

  #store(members: Member[]): void {
    this.#notes.set(NOTE, () => members);
    this.#members = members;
  }
}
