/** The pages that belong to no run or project, by their paths. */
export const PAGE_NAMES: Record<string, string> = {
  '/': 'Home',
  '/inbox': 'Inbox',
  '/tasks': 'Tasks',
  '/stats': 'Stats',
  '/new': 'New run',
  '/settings': 'Settings',
};
