import { listed, oneLine } from '../core/base/text.ts';
import { ALL_UPSTREAM_DONE, asksModel, CONNECTION, PLACEHOLDER, type Plan, type PlanNode } from './workflow-schema.ts';

/** A field's path, whether the plan sets it, and why setting it has no effect. */
type Unused = [field: string, given: unknown, why: string];

function unusedOf(node: PlanNode): Unused[] {
  const { agent, contract, checkpoint, compute, taskPrompt } = node;
  const { judge } = contract;
  const usesNoModel = !asksModel(node);
  const noModel = 'this node asks no model';
  const noPersona = 'there is no catalogue of these. Put the instructions in taskPrompt';
  const noTools = "an agent has its provider's tools, under the permission policy, and changes no files";
  const rule = checkpoint?.mode === 'deterministic' && checkpoint.rubric?.trim();
  const unfilled =
    typeof taskPrompt === 'string'
      ? []
      : Array.from(taskPrompt.template.matchAll(PLACEHOLDER)).filter(
          ([, key = '']) => !Object.hasOwn(taskPrompt.inputs, key),
        );
  return [
    ['agent.runner', agent.runner === 'conversational', 'the node runs on the default provider'],
    ['agent.runner', usesNoModel && agent.runner.startsWith('cli-'), noModel],
    ['agent.model', usesNoModel && agent.model, noModel],
    ['agent.cwd', usesNoModel && agent.cwd, noModel],
    ['effortHint', usesNoModel && node.effortHint, noModel],
    ['inject', usesNoModel && node.inject.length > 0, noModel],
    ['agent.seat', agent.seat, noPersona],
    ['agent.persona', agent.persona, noPersona],
    ['agent.preset', agent.preset, noPersona],
    ['agent.session', agent.session && (agent.session.mode !== 'fresh' || agent.session.id), 'every session is fresh'],
    ['agent.turns', agent.turns, 'each attempt is one turn'],
    ['tools', node.tools, noTools],
    ['toolsMode', node.toolsMode, noTools],
    ['contract.schema', checkpoint && contract.schema !== undefined, "a checkpoint's output is its decision"],
    ['contract.judge', compute && judge, 'nobody could repair what a function made'],
    ['contract.judge.threshold', judge?.threshold !== undefined, 'a judge gives a verdict, not a score'],
    ['contract.judge.requireToolEvidence', judge?.requireToolEvidence, 'a judge sees the artifact, not the tool calls'],
    [
      'contract.outputPath',
      contract.outputPath.includes('${'),
      'nothing fills its placeholder, which stays in the name',
    ],
    ['checkpoint.allowExpand', checkpoint?.allowExpand, 'no nodes are ever added'],
    [
      'checkpoint.rubric',
      rule && rule !== ALL_UPSTREAM_DONE,
      `the only rule is ${ALL_UPSTREAM_DONE}, so the run goes on`,
    ],
    ['compute.id', compute?.id === CONNECTION, 'no service can be registered here, so the node will fail'],
    ['compute.args', compute?.args, 'no function here takes any'],
    [
      'taskPrompt.template',
      unfilled.length > 0,
      `inputs has no value for ${oneLine(listed(unfilled.map(([written]) => written)), 300)}, which stays as written`,
    ],
  ];
}

/** A warning for each field that is accepted but not acted on. */
export function unusedIn({ stages }: Plan): string[] {
  const warningsFor = (at: string, fields: Unused[]) =>
    fields.flatMap(([field, given, why]) => (given ? `${at}.${field}: not acted on; ${why}.` : []));
  return stages.flatMap(({ barrier, gateScope, nodes }, s) => [
    ...warningsFor(`stages.${s}`, [
      ['barrier', barrier !== undefined, 'a stage always waits for the whole stage before it'],
      ['gateScope', gateScope === 'unit', 'it only chooses among the check hooks that a program gives to runPlan'],
    ]),
    ...nodes.flatMap((node, n) => warningsFor(`stages.${s}.nodes.${n}`, unusedOf(node))),
  ]);
}
