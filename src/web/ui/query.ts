import { useMemo } from 'react';
import { navigate, useSearch } from 'wouter/use-browser-location';

function changeQuery(changes: Record<string, string>, options?: { replace: boolean }): void {
  const old = Object.fromEntries(new URLSearchParams(location.search));
  const query = new URLSearchParams(Object.entries({ ...old, ...changes }).filter(([, value]) => value));
  navigate(query.size > 0 ? `?${query}` : location.pathname, options);
}

/**
 * The query of the page's address, and a function that changes some of its parameters and keeps the rest. An empty value
 * removes its parameter. With `replace`, the change is no step for the browser's Back.
 *
 * Wouter's own `useSearchParams` decodes twice, so it would read a name such as `a%20b` as `a b`.
 */
export function useQuery() {
  const search = useSearch();
  return [useMemo(() => new URLSearchParams(search), [search]), changeQuery] as const;
}
