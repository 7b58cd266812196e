import { InputError, type Media, maskedPositions, mediaOf, type Span, sharedLength, shiftMedia } from '@temperkit/core';

/** Ready for `Model.score`, once the sampling temperature is added. */
export interface TeacherView {
  tokens: number[];
  media?: Media[];
  /** Where the student's sampled tokens now are, in order. */
  positions: number[];
}

/**
 * A span as its teacher reads it: the same ids, without those that state the effort.
 *
 * A teacher was trained at one effort and never told which. Only the student has to learn what the words mean.
 */
export function teacherView({
  tokens,
  media,
  mask,
  effortRange,
}: Pick<Span, 'tokens' | 'media' | 'mask' | 'effortRange'>): TeacherView {
  const length = sharedLength('teacherView', { tokens, mask });
  const [start, end] = effortRange ?? [0, 0];
  const isRange = Number.isInteger(start) && Number.isInteger(end) && start >= 0 && start <= end && end <= length;
  if (!isRange || mask.slice(start, end).some(Boolean)) {
    throw new InputError(
      `teacherView: effortRange [${start}, ${end}) must cover only unsampled tokens of the span, which has ${length}.`,
    );
  }
  const positions = maskedPositions(mask.toSpliced(start, end - start));
  if (positions[0] === 0) {
    throw new InputError('teacherView: the teacher needs at least one token of prompt besides the effort.');
  }
  const moved = shiftMedia(media, end, start - end);
  return { tokens: tokens.toSpliced(start, end - start), ...mediaOf({ media: moved }), positions };
}
