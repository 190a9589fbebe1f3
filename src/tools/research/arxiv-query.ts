export interface ArxivFilters {
  query: string;
  author?: string;
  category?: string;
  from?: string;
  to?: string;
}

const TOKEN = /(?:\w+:)?(?:"[^"]*"|\[[^\]]*\])|[()]|[^\s()"]+/g;
const FIELD = /^(ti|au|abs|co|jr|cat|rn|id|all|submittedDate):/;
const OPERATOR = /^(AND|OR|ANDNOT)$/;
// arXiv does not index these, so a query that demands one finds nothing.
const STOP_WORD = /^(an?|and|are|as|at|be|by|for|in|is|it|of|on|or|that|the|to|with)$/i;

/** arXiv's own syntax. Bare words would be joined by OR, so each gets a field and an AND. */
export function arxivQuery({ query, author, category, from, to }: ArxivFilters): string {
  const words = joinedTerms(query);
  const categories =
    category
      ?.split(/[\s,]+/)
      .filter(Boolean)
      .map((name) => `cat:${name}`) ?? [];
  const clauses = [
    words,
    author && `au:"${author.replaceAll('"', '')}"`,
    categories.join(' OR '),
    (from || to) && `submittedDate:[${moment(from || '1991', 'first')} TO ${moment(to || '2099', 'last')}]`,
  ].filter((clause) => !!clause) as string[];
  if (clauses.length === 0) throw new Error('Give some words to search for, an author or a category.');
  return clauses
    .map((clause) => (clauses.length > 1 && / (OR|ANDNOT) /.test(clause) ? `(${clause})` : clause))
    .join(' AND ');
}

function joinedTerms(query: string): string {
  const parts: string[] = [];
  // The field of each open bracket, as in `ti:(sparse attention)`.
  const fields = ['all:'];
  let pendingField: string | undefined;
  let pendingOperator: string | undefined;
  for (const token of query.replace(/\b(AND )?NOT\b/g, 'ANDNOT').match(TOKEN) ?? []) {
    const word = token.replace(/[*?,;:]+$/, '');
    if (FIELD.exec(token)?.[0] === token) pendingField = token;
    else if (OPERATOR.test(token)) pendingOperator ??= token;
    else if (token === ')' && fields.length > 1) {
      fields.pop();
      parts.push(token);
    } else if (token === '(' || (/[\p{L}\p{N}]/u.test(word) && !STOP_WORD.test(word))) {
      const field = pendingField ?? fields.at(-1)!;
      if ((parts.at(-1) ?? '(') !== '(') parts.push(pendingOperator ?? 'AND');
      pendingField = pendingOperator = undefined;
      if (token === '(') fields.push(field);
      parts.push(
        token === '(' || FIELD.test(word) ? word : field + (/^[^"]*[-:/]/.test(word) ? `"${word}"` : word),
      );
    }
  }
  return (parts.join(' ') + ')'.repeat(fields.length - 1)).replaceAll('( ', '(').replaceAll(' )', ')');
}

function moment(date: string, end: 'first' | 'last'): string {
  const [, year, month, day] = /^(\d{4})(?:-?(\d\d)(?:-?(\d\d))?)?$/.exec(date.trim()) ?? [];
  const lastDay = new Date(Date.UTC(Number(year), Number(month ?? 12), 0)).getUTCDate();
  const within = (part: string | undefined, most: number): boolean =>
    !part || (Number(part) >= 1 && Number(part) <= most);
  if (!year || !within(month, 12) || !within(day, lastDay))
    throw new Error(`"${date}" is not a date. Write 2024, 2024-03 or 2024-03-15.`);
  return end === 'first'
    ? `${year}${month ?? '01'}${day ?? '01'}0000`
    : `${year}${month ?? 12}${day ?? lastDay}2359`;
}
