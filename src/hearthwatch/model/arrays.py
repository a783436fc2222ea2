"""Array types for state that is saved as JSON."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray


class _AsJson:
    """Tells Pydantic how to save an array, without importing it until something is saved."""

    @staticmethod
    def __get_pydantic_core_schema__(_source: Any, _handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_plain_validator_function(
            lambda saved: np.array(saved["values"], dtype=np.float64).reshape(saved["shape"]),
            serialization=core_schema.plain_serializer_function_ser_schema(
                lambda array: {"shape": array.shape, "values": array.ravel().tolist()}
            ),
        )


Floats = Annotated[NDArray[np.float64], _AsJson]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
