import { beginPrd } from '../../src/kinds/prd/begin.ts';
import { Sim } from './sim.ts';

/** A PRD run of these stories on the core alone. */
export function prd(stories, settings = {}, gates = []) {
  const usual = { description: 'Do it.', acceptance: ['works', 'fast'], dependsOn: [], files: [], done: false };
  const document = {
    background: 'Use tabs.',
    gates,
    stories: stories.map((story) => ({ ...usual, title: story.id, ...story })),
  };
  const troupe = { providers: ['one', 'two', 'web'] };
  return new Sim(settings, { troupe }, (start, found) => beginPrd(start, found, document)).flow();
}
