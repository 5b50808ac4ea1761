#include "tamis/base/error.h"

namespace tamis {

void throw_error(Fault fault, Message message) { throw Error(fault, std::move(message)); }

}  // namespace tamis
