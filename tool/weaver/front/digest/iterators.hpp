/// Recognises the iterators of libstdc++'s contiguous containers, which hold only a pointer.
#pragma once

#include "weaver/front/digest/keys.hpp"

namespace hpcweave::weaver::digest {

/// Null unless `type` is such an iterator.
inline clang::QualType iterated_element(clang::QualType type) {
  const clang::CXXRecordDecl* record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  if (!record || !record->getIdentifier() || record->getName() != "__normal_iterator") return {};
  return type_arguments(*record).front()->getPointeeType();
}

} // namespace hpcweave::weaver::digest
