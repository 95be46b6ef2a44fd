import type TS from 'typescript';
import { refuse, type Refusal } from '../../result/reasons.js';
import { messageOf } from '../../system/errors.js';
import { isAnyKeyword } from '../nodes.js';
import type { Projects } from '../projects.js';
import type { Operations, Suggestion, TypeQuestion } from '../protocol.js';
import type { TypedProgram } from '../typed-program.js';
import { cannotVouch, whyUnchecked } from '../unchecked.js';
import { isPublic, PUBLIC_TYPE } from '../visibility.js';
import { causeOf } from './causes.js';
import { suggestProjectType } from './guessed-type.js';
import { suggestWithoutAsync } from './needless-async.js';
import { suggestForNonNull } from './non-null.js';
import { suggestReturnType } from './return-type.js';
import { typeChoices } from './type-choices.js';
import { suggestForUnsafeValue, suggestForWrittenAny } from './unsafe-value.js';
import { suggestWithoutParameter } from './unused-parameter.js';

type Suggester = (program: TypedProgram, at: TS.Node, end: number) => Suggestion[] | Refusal;

/** Each with what to say when it finds nothing. */
const SUGGESTERS: Record<TypeQuestion, [Suggester, string]> = {
  'explicit-any': [
    (program, at) => (isPublic(program, at) ? PUBLIC_TYPE : isAnyKeyword(at) ? suggestForWrittenAny(program, at) : []),
    'No type in the project fits here.',
  ],
  'unsafe-value': [suggestForUnsafeValue, 'The value arrives untyped, and nothing here says what it is.'],
  'return-type': [suggestReturnType, 'The return type holds `any`, or has no short name.'],
  'needless-async': [suggestWithoutAsync, 'The function needs its `async`.'],
  'non-null': [suggestForNonNull, 'No check fits here.'],
  'project-type': [suggestProjectType, 'No type stands out.'],
  'unused-parameter': [suggestWithoutParameter, 'Not every caller is known.'],
};

type Request = Operations['suggest']['request'];

function answerEach<Answer>(
  projects: Projects,
  { texts, questions }: Request,
  answer: (program: TypedProgram, at: TS.Node | undefined, question: TypeQuestion, end: number) => Answer,
  /** The answer changes nothing, so the file need not be fully checked. */
  isReading = false,
): (Answer | Refusal)[] {
  let program: TypedProgram | undefined;
  return questions.map(({ file, start, end, question }) => {
    const [config] = projects.configsOf(file);
    if (!config) return cannotVouch(file, 'no tsconfig includes it');
    if (program?.config !== config) program = projects.project(config).withTexts(texts);
    const why = isReading ? undefined : whyUnchecked(program, file);
    if (why) return cannotVouch(file, why);
    // One site that trips the compiler must not cost the others their answers.
    try {
      return answer(program, program.nodeAt(file, start), question, end);
    } catch (error) {
      return refuse('no-evidence', `The compiler failed here: ${messageOf(error)}.`, 'Leave this finding to a person.');
    }
  });
}

export function suggest(projects: Projects, request: Request): Operations['suggest']['result'] {
  return answerEach(projects, request, (program, at, question, end) => {
    const [suggester, whyNothing] = SUGGESTERS[question];
    const found = at ? suggester(program, at, end) : [];
    return 'kind' in found || found.length > 0
      ? found
      : refuse('needs-decision', whyNothing, 'Leave this finding to a person.');
  });
}

export function listChoices(
  projects: Projects,
  request: Operations['choices']['request'],
): Operations['choices']['result'] {
  return answerEach(projects, request, (program, at, question) =>
    at ? typeChoices(program, at, question, request.name) : [],
  ).map((found) => ('kind' in found ? [] : found));
}

export function listCauses(projects: Projects, request: Request): Operations['causes']['result'] {
  return answerEach(projects, request, (program, at) => (at && causeOf(program, at)) ?? null, true).map((found) =>
    found && 'kind' in found ? null : found,
  );
}
