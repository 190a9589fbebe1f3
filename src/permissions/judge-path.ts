import { isInsideAny, type Place } from './places.js';
import { grantsOf, lastingOffers, WARNINGS, type Policy, type Question } from './question.js';

/** Whether reading a place would leave the workspace, with no grant to do so. */
export async function readsOutside(place: Place, policy: Policy): Promise<boolean> {
  if (!place.outside || (await isInsideAny(policy.insideFolders(), place.real))) return false;
  const granted = grantsOf(policy, 'read').map((grant) => grant.path);
  return !(await isInsideAny(granted, place.real));
}

/** Undefined unless the place is protected from reading. */
export async function readQuestion(place: Place, policy: Policy): Promise<Question | undefined> {
  const asked = { need: 'read' as const, subjects: [place.real] };
  if (place.secret) return { ...asked, warning: WARNINGS.secret, offers: [] };
  if (!(await readsOutside(place, policy))) return undefined;
  const offers = lastingOffers([{ kind: 'read', scope: 'chat', path: place.real }]);
  return { ...asked, warning: WARNINGS.outside, offers };
}

/** Undefined unless one of the places is protected from writing. */
export function writeQuestion(places: Place[]): Question | undefined {
  const why = (['secret', 'outside', 'control'] as const).find((kind) => places.some((place) => place[kind]));
  const subjects = places.map(({ real }) => real);
  return why && { need: 'write', subjects, warning: WARNINGS[why], offers: [] };
}
