import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../helpers/crew.ts';
import { alive, killProcess } from '../helpers/world.ts';

interface Victim {
  kind: string;
  detail?: string;
}

/** Waits for its chance until `isTooLate()`. Gives what it killed, or nothing if no chance came. */
export type Kill = (chaos, dice, isTooLate: () => boolean) => Promise<Victim | undefined>;

export const hasEnded = (child) => child.exitCode !== null || child.signalCode !== null;

async function killOwner({ owner }, victim) {
  owner.kill('SIGKILL');
  await until(() => hasEnded(owner));
  return owner.signalCode === 'SIGKILL' ? victim : undefined;
}

export const ownerNow = (chaos) => killOwner(chaos, { kind: 'owner' });

/** The delay spreads these kills over the time between two events, and over the recovery from the kill before. */
export async function owner(chaos, { below }) {
  await sleep(below(100));
  return ownerNow(chaos);
}

/** Takes the first of a few steps to come, since a small run could end before one particular step came again. */
export async function ownerAtGitStep({ owner, gitTrap, scenario }, { pick }, isTooLate, steps = scenario.gitSteps) {
  gitTrap.arm(Array.from({ length: 4 }, () => `${pick(['before', 'after'])} ${pick(steps)}`));
  await until(isTooLate);
  if (gitTrap.disarm()) return undefined;
  await until(() => hasEnded(owner));
  return owner.signalCode === 'SIGKILL' ? { kind: 'owner at a git step', detail: gitTrap.moment } : undefined;
}

export const ownerAtPush: Kill = (chaos, dice, isTooLate) => ownerAtGitStep(chaos, dice, isTooLate, ['push']);

/** The forge carries the write out, and the owner never gets the answer. */
export const ownerAtForgeWrite =
  (...methods): Kill =>
  async (chaos, _dice, isTooLate) => {
    const { front } = chaos.forge;
    let killing: Promise<Victim | undefined> | undefined;
    front.between = async ({ method, url }, pass) => {
      const answer = await pass();
      if (!methods.includes(method)) return answer;
      const detail = `${method} ${url.match(/[a-z_]+/g).at(-1)}`;
      killing ??= killOwner(chaos, { kind: 'owner at a forge write', detail });
      await killing;
      return answer;
    };
    await until(() => killing !== undefined || isTooLate());
    front.restore();
    return killing;
  };

/** Any agent that has a process, which mostly means one that is starting or idle. */
export async function agent({ world }, { below }, isTooLate) {
  const nth = below(100);
  let victim: Victim | undefined;
  await until(() => {
    if (isTooLate()) return true;
    const living = world.crew.pids.filter(alive);
    if (living.length > 0 && killProcess(living[nth % living.length])) victim = { kind: 'agent' };
    return victim;
  });
  return victim;
}

export async function agentInTurn(chaos, { pick }, isTooLate) {
  const when = pick(['before', 'after']);
  let victim: Victim | undefined;
  chaos.interruptTurn = (now, turn) => {
    if (victim || now !== when || !killProcess(turn.pid)) return false;
    victim = { kind: 'agent in its turn', detail: `${when} its work` };
    return true;
  };
  await until(() => victim || isTooLate());
  chaos.interruptTurn = undefined;
  return victim;
}

/** A seed picks from such a list, so a kill that is named more often is more likely. */
export const WITHOUT_GIT = [owner, owner, owner, agent, agentInTurn];
export const WITH_GIT = [owner, ownerAtGitStep, ownerAtGitStep, ownerAtGitStep, agent, agentInTurn];
