import { z } from 'zod';
import { LEAD, rolesWith, USER } from '../base/roles.ts';
import { clip, lines, listed, oneLine, quote } from '../base/text.ts';
import type { Event } from '../events/event.ts';
import { tell } from '../rules/inbox.ts';
import { EVERYONE, type Group, postsIn } from '../state/post.ts';
import { hasLead, isFinished, livingAgents, type Run } from '../state/run.ts';
import { messageFields, wordsOf } from './attaching.ts';
import { type Call, command, done, findAgent, line, refuse } from './command.ts';
import { mentioned, post } from './posting.ts';

const MAX_GROUPS = 200;
/** How many of a group's latest messages a new member gets, and how much of each. */
const HISTORY = { posts: 10, chars: 1000 };

const names = z.array(line).max(200);
const groupName = z.string().trim().min(1).max(120);

function findGroup(run: Run, name: string): Group {
  const open = [...run.groups.values()].flatMap((group) => (group.archived ? [] : [group.name]));
  const group =
    run.groups.get(name.toLowerCase()) ??
    refuse(`There is no group "${name}". The groups are: ${listed(open) || 'none'}.`);
  return group.archived ? refuse(`${group.name} is archived.`) : group;
}

/** Finds a group, and refuses unless the caller is a member. The user may use any group. */
function findOwnGroup({ run, by }: Call, name: string): Group {
  const group = findGroup(run, name);
  return by === USER || group.members.includes(by)
    ? group
    : refuse(`You are not in ${group.name}. Ask a member to add you.`);
}

const membersNamed = (run: Run, given: string[]) =>
  given.map((name) => (name.toLowerCase() === USER ? USER : findAgent(run, name).id));

function welcome(run: Run, group: Group, agentId: string): Event {
  const history = postsIn(run, group)
    .filter(({ withdrawn }) => !withdrawn)
    .slice(-HISTORY.posts)
    .map(({ from, text }) => quote(from, clip(text, HISTORY.chars)));
  const news = `You are now in the group ${JSON.stringify(group.name)}.`;
  return tell(agentId, lines(news, history.length > 0 && 'Its latest messages:', ...history), 'never');
}

export const groupCommands = [
  command({
    name: 'create_group',
    description: 'Makes a group of agents, by id or by role. You and the lead are members.',
    who: 'anyone',
    fields: {
      name: groupName.regex(/^[^\p{Cc}]+$/u, 'A name is one line'),
      members: names.optional(),
      roles: names.optional(),
    },
    decide({ name, members: given = [], roles: asked = [] }, { run, by }) {
      if (run.groups.has(name.toLowerCase()) || name.toLowerCase() === EVERYONE) refuse(`The name "${name}" is taken.`);
      if (run.groups.size >= MAX_GROUPS) refuse(`A run holds ${MAX_GROUPS} groups at most.`);
      const roles = asked.map((role) => role.toLowerCase());
      const unknown = roles.find((role) => !rolesWith(run.roster.roles).some(({ id }) => id === role));
      if (unknown) refuse(`There is no role "${unknown}".`);
      const byRole = livingAgents(run).flatMap(({ id, role }) => (roles.includes(role) ? [id] : []));
      const members = [...new Set([...(hasLead(run) ? [LEAD] : []), by, ...membersNamed(run, given), ...byRole])];
      return done(`${name} has ${listed(members, 50)}.`, { type: 'group.created', name, members, roles });
    },
  }),

  command({
    name: 'add_to_group',
    description: 'Adds members, who get its latest messages.',
    who: 'anyone',
    fields: { group: groupName, members: names.min(1) },
    decide({ group: name, members }, call) {
      const { run } = call;
      const group = findOwnGroup(call, name);
      const added = [...new Set(membersNamed(run, members))].filter((id) => !group.members.includes(id));
      if (added.length === 0) refuse(`They are in ${group.name} already.`);
      const changed: Event = { type: 'group.changed', name: group.name, members: [...group.members, ...added] };
      return done(
        `Added ${listed(added)}.`,
        changed,
        ...added.flatMap((id) => (id === USER ? [] : welcome(run, group, id))),
      );
    },
  }),

  command({
    name: 'remove_from_group',
    description: 'Removes members. The lead stays.',
    who: 'anyone',
    fields: { group: groupName, members: names.min(1) },
    decide({ group: name, members: given }, call) {
      const group = findOwnGroup(call, name);
      const gone = membersNamed(call.run, given);
      if (gone.includes(LEAD)) refuse('The lead is always a member.');
      const nonMember = gone.find((id) => !group.members.includes(id));
      if (nonMember) refuse(`${nonMember} is not in ${group.name}.`);
      const members = group.members.filter((id) => !gone.includes(id));
      return done(`Removed ${listed(gone)}.`, { type: 'group.changed', name: group.name, members });
    },
  }),

  command({
    name: 'group_message',
    description: 'Writes to a group. It wakes those whom it @mentions, and rides along for the others.',
    who: 'anyone',
    reopens: true,
    fields: { group: groupName, ...messageFields },
    decide(args, call) {
      const { run, by } = call;
      const group = findOwnGroup(call, args.group);
      const to = group.members.filter((id) => id !== by && !run.agents.get(id)?.ended);
      // In a finished run no other prompt would come for the message to go with.
      const wakes = isFinished(run) ? to : mentioned(run, args.content).filter((id) => to.includes(id));
      const sent = post(call, { to, wakes, ...wordsOf(args, call), group: group.name }, `Sent to ${group.name}.`);
      if (!group.members.includes(by)) {
        sent.events.push({ type: 'group.changed', name: group.name, members: [...group.members, by] });
      }
      return sent;
    },
  }),

  command({
    name: 'react',
    description: "Puts an emoji on a message, by default a group's latest. It wakes nobody.",
    who: 'anyone',
    fields: {
      group: groupName.optional(),
      emoji: z
        .string()
        .trim()
        .regex(/^\S{1,32}$/, 'Give one emoji'),
      messageId: line.optional(),
    },
    decide({ group: name, emoji, messageId }, call) {
      const { run, by } = call;
      const seen = [...run.posts.values()].filter(({ from, to }) => by === USER || from === by || to.includes(by));
      const posts = name === undefined ? seen : postsIn(run, findOwnGroup(call, name));
      const target = posts.findLast(({ id }) => (messageId ? id === messageId.toLowerCase() : name !== undefined));
      if (!target) {
        refuse(messageId ? `You have no message "${messageId}".` : 'Name a group that has messages, or a messageId.');
      }
      return done(`Reacted to ${target.id}.`, { type: 'message.reacted', id: target.id, by, emoji });
    },
  }),

  command({
    name: 'query_groups',
    description: 'Lists the groups, with their members and latest message.',
    who: 'anyone',
    fields: {},
    decide(_, { run, by }) {
      const rows = [...run.groups.values()].map((group) => {
        const last =
          by === USER || group.members.includes(by)
            ? postsIn(run, group).findLast(({ withdrawn }) => !withdrawn)
            : undefined;
        const latest = last ? `. ${last.id} from ${last.from}: ${oneLine(last.text, 100)}` : '';
        return `${group.name}${group.archived ? ' (archived)' : ''}: ${listed(group.members, 50)}${latest}`;
      });
      return done(rows.length > 0 ? quote('the crew', lines(...rows)) : 'There are no groups.');
    },
  }),
];
